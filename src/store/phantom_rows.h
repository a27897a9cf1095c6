/* Names that did not exist when a sandbox asked for them. A change by a command moves cache_generation. */
#pragma once

#include "store/db.h"

struct phantom_key {
    const char *ecosystem;
    struct str origin, package;
};

/* Inside a transaction. Of two misses the earlier stays. A sandbox that has asked for `limit` such names adds
 * no more, and then `*is_kept` is false. */
MUST_CHECK bool phantom_rows_add_miss(struct db *, const struct phantom_key *, struct str sandbox,
                                      int64_t missed_ms, int64_t limit, bool *is_kept, struct err *);

struct phantom_times {
    int64_t missed_ms;   /* the earliest, at this origin or in an imported list; 0 if there is none */
    int64_t appeared_ms; /* its first release, once a gate has seen one that came after the miss; or 0 */
};

MUST_CHECK bool phantom_rows_find(struct db *, const struct phantom_key *, struct phantom_times *out,
                                  struct err *);
/* Inside a transaction. */
MUST_CHECK bool phantom_rows_set_appeared(struct db *, const struct phantom_key *, int64_t appeared_ms,
                                          struct err *);
