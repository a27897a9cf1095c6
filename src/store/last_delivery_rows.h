/* When each release was last delivered, as stored; audit/deliveries.h says how much of the log that covers.
 */
#pragma once

#include "store/db.h"

struct last_delivery_row {
    struct str package; /* a purl with its version; valid until the next row */
    int64_t time_ms;
};

/* A later time that is stored stays. */
MUST_CHECK bool last_delivery_rows_put(struct db *, const struct last_delivery_row *, struct err *);
struct rows last_delivery_rows_select(struct db *);
bool last_delivery_rows_next(struct rows *, struct last_delivery_row *out);
