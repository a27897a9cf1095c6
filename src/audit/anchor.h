/* A recent head of the log, in a file outside the database, by which a database that has lost its tail or
 * been swapped for a fork is noticed. */
#pragma once

#include "audit/keyring.h"
#include "base/merkle.h"

#define ANCHOR_FILE "anchor.json"

struct signed_head {
    struct merkle_tree tree;
    char note[CHECKPOINT_MAX + 1];
};

/* ERR_MISMATCH unless the peaks give the root in the note. Who signed it is for the caller to check. */
MUST_CHECK bool signed_head_parse(struct str note, struct str peaks, struct signed_head *out, struct err *);

/* `dir` is the data folder. Gives the empty tree if there is no anchor yet. Its signature is checked in a
 * step of its own, since only hand-overs that are read after the anchor are sure to include its key. */
MUST_CHECK bool anchor_read(const char *dir, struct signed_head *out, struct err *);
MUST_CHECK bool anchor_check(const char *dir, const struct signed_head *, const struct keyring *,
                             struct err *);

/* `key` signs `head`. Does nothing if the anchor is further on already. */
MUST_CHECK bool anchor_advance(const char *dir, struct db *, const struct verifier *key,
                               const struct signed_head *head, struct err *);
