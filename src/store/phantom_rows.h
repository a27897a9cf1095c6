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

/* A name, with what is known of it at all origins together. */
struct phantom_row {
    struct str ecosystem, package;
    int64_t sandboxes; /* how many asked */
    struct phantom_times times;
    bool is_imported;
};

/* Those that most sandboxes asked for come first, then the oldest. */
struct rows phantom_rows_select_ranked(struct db *);
struct rows phantom_rows_select_by_name(struct db *);
/* Those that most sandboxes asked for, without `is_imported`; far quicker. */
struct rows phantom_rows_select_most_asked(struct db *, int64_t limit);
/* The row's texts are valid until the next one. */
bool phantom_rows_next(struct rows *, struct phantom_row *out);
MUST_CHECK bool phantom_rows_count(struct db *, int64_t *out, struct err *);

/* Inside a transaction. The miss holds for every origin. It is no news if an earlier import has it, from the
 * same time or before. */
MUST_CHECK bool phantom_rows_import(struct db *, const char *ecosystem, struct str package, int64_t missed_ms,
                                    bool *is_news, struct err *);
/* Inside a transaction. At every origin; the sandboxes that asked get no allowance back. */
MUST_CHECK bool phantom_rows_forget(struct db *, const char *ecosystem, struct str package, bool *was_known,
                                    struct err *);
