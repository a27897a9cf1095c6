/* Orders as stored. Each repeats what the log says, and `log verify` holds it to that. */
#pragma once

#include "store/db.h"

struct order_row {
    int64_t id;         /* the index of the log entry that gave it */
    struct str profile; /* empty for all */
    struct str line;    /* in the allowlist's grammar */
    int64_t lifted;     /* the index of the entry that lifted it, or 0 */
};

MUST_CHECK bool order_rows_insert(struct db *, const struct order_row *, struct err *);
/* ERR_NOT_FOUND unless it is in force. */
MUST_CHECK bool order_rows_lift(struct db *, int64_t id, int64_t lifted, struct err *);

struct rows order_rows_select(struct db *, int64_t id);
/* Oldest first. */
struct rows order_rows_select_in_force(struct db *);
/* The row's texts are valid until the next one. */
bool order_rows_next(struct rows *, struct order_row *out);
/* The id of each order in force, oldest first, and the log's entry that gave it. */
struct rows order_rows_select_origins(struct db *);

/* How many times an order was given or lifted. */
MUST_CHECK bool order_rows_count_changes(struct db *, int64_t *out, struct err *);
/* The log's size after the last of those, or 0. */
MUST_CHECK bool order_rows_revision(struct db *, int64_t *out, struct err *);
