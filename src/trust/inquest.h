/* The state that the steps of one verification share. A step fails for evidence that is wrong. If the trust
 * root lacks what it needs, it notes that and succeeds, so that all the other steps still run. */
#pragma once

#include "trust/bundle.h"
#include "trust/material.h"
#include "trust/trust.h"

/* Start with `{ .arena = arena, .trust = trust }`. */
struct inquest {
    struct arena *arena;
    const struct trust *trust;
    /* At which the signature existed: proven, unless a log is unknown. */
    int64_t times_ms[BUNDLE_TIMESTAMPS_MAX + BUNDLE_ENTRIES_MAX];
    size_t time_count;
    unsigned unknown_kinds; /* a bit for each anchor_kind */
    char unknown[300];      /* the reason for the first */
};

void inquest_add_time(struct inquest *, int64_t ms);
void inquest_note_unknown(struct inquest *, enum anchor_kind, const char *name);

/* The anchors with that id; if there are none, it notes that. */
MUST_CHECK bool inquest_find(struct inquest *, enum anchor_kind, struct str id, material_list *out,
                             struct err *);

/* The first of the candidates, which are not none, that was valid at all of those times. */
MUST_CHECK const struct material *material_valid_at(const material_list *candidates, const int64_t times_ms[],
                                                    size_t count, struct err *);
