/* The spans and figures of the log's first entries, in a database of their own, so that making them never
 * holds the log's lock. Only whole spans are rolled up; a reader takes the rest from the log. It is made anew
 * if it is deleted, damaged, or not of this log. Any number of processes may advance it. */
#pragma once

#include "store/store.h"

/* Takes in some more of the log, in one short transaction. */
MUST_CHECK bool rollup_advance(struct store *, bool *is_behind, struct err *);

/* A snapshot: `AUTO(rollup_close) struct rollup rollup = { 0 };`. Open it before borrowing from the store. */
struct rollup {
    struct loan loan; /* to be read only if there are spans */
    int64_t spans;
};

MUST_CHECK bool rollup_open(struct store *, struct rollup *, struct err *);
void rollup_close_p(struct rollup *);
