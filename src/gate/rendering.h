/* A package's listing, judged, written and compressed once for all who ask for it in the same way. It holds
 * until the next moment at which one of its files comes of age. */
#pragma once

#include "gate/judgement.h"
#include "gate/parts.h"

struct rendering {
    refcount owners;
    struct arena *arena;
    struct ask ask; /* of which only what shapes a listing counts */
    const struct profile *profile;
    int64_t valid_from_ms, valid_until_ms;

    /* One of the two: the body, or the file whose refusal is the answer. */
    struct body *body;
    const struct listed_file *refused;
    struct hold hold;
};

/* The package has files, and any selector stands for one of them. Gives the caller a reference. */
MUST_CHECK struct rendering *rendering_get(struct gate *, struct package *, const struct ask *,
                                           int64_t now_ms, struct err *);
void rendering_release(struct rendering *);
DEFINE_AUTO(struct rendering *, rendering_release);
