/* A recent head of the log, in a file outside the database, by which a database that has lost its tail or
 * been swapped for a fork is noticed. */
#pragma once

#include "audit/checkpoint.h"
#include "base/merkle.h"

#define ANCHOR_FILE "anchor.json"

struct signed_head {
    struct merkle_tree tree;
    char note[CHECKPOINT_MAX + 1];
};

/* ERR_MISMATCH unless one of the keys signed the note, and the peaks give the root in it. */
MUST_CHECK bool signed_head_open(struct str note, struct str peaks, const struct verifier keys[],
                                 size_t count, struct signed_head *out, struct err *);

/* `dir` is the data folder. Gives the empty tree if there is no anchor yet. */
MUST_CHECK bool anchor_read(const char *dir, const struct verifier keys[], size_t count,
                            struct signed_head *out, struct err *);
/* Does nothing if the anchor is further on already. */
MUST_CHECK bool anchor_advance(const char *dir, const struct verifier *, const struct signed_head *,
                               struct err *);
