/* The hashes of the log's tree. Level 0 is the entries' leaves; a row of level L stands for 256^L of them.
 * Rows above level 0 only save work, and any of them may be missing. */
#pragma once

#include "store/db.h"

struct tree_row {
    int level;
    uint64_t index;
    struct str hash;
};

/* Leaves a row that is already there alone. */
MUST_CHECK bool tree_rows_insert(struct db *, const struct tree_row *, struct err *);
/* The rows from `start` up to `end`, in order. */
struct rows tree_rows_select(struct db *, int level, uint64_t start, uint64_t end);
/* The hash is valid until the next row. */
bool tree_rows_next(struct rows *, struct tree_row *out);
/* Of all levels above 0. */
MUST_CHECK bool tree_rows_count(struct db *, uint64_t *out, struct err *);
