/* The log's entries and its signed head, as stored. audit/ gives them their meaning. */
#pragma once

#include "store/db.h"

struct log_row {
    int64_t index;
    struct str sandbox; /* empty, with seq 0, for the gate's own entries */
    int64_t seq;
    struct str kind, leaf, entry;
};

struct log_head {
    int64_t size;
    struct str peaks;
    struct str checkpoint; /* empty until a key has signed the empty log */
};

MUST_CHECK bool log_rows_insert(struct db *, const struct log_row *, struct err *);

/* Entries with an index above `after`, in order: those of one sandbox or, if it is empty, all. */
struct rows log_rows_select(struct db *, struct str sandbox, int64_t after, int64_t limit);
/* The same for those below `before`, newest first. */
struct rows log_rows_select_back(struct db *, struct str sandbox, int64_t before, int64_t limit);
/* A sandbox's entries of one kind, which is not `deliver`, newest first. */
struct rows log_rows_select_recent(struct db *, struct str sandbox, const char *kind, int64_t limit);
/* The last of those before an index. */
struct rows log_rows_select_before(struct db *, struct str sandbox, const char *kind, int64_t index);
/* The row's texts are valid until the next one. */
bool log_rows_next(struct rows *, struct log_row *out);

/* The indexes alone, in their order: each entry of a sandbox with its `sandbox` and `index`, and each entry
 * but the deliveries with its `kind` too. */
struct rows log_rows_select_places(struct db *);
struct rows log_rows_select_kinds(struct db *);
bool log_rows_next_place(struct rows *, struct log_row *out);

#define LOG_START INT64_MIN
#define LOG_NO_LIMIT INT64_MAX

/* The gate's own entries of one kind. */
MUST_CHECK bool log_rows_count_own(struct db *, const char *kind, int64_t *out, struct err *);
/* The index after the last entry's. */
MUST_CHECK bool log_rows_end(struct db *, int64_t *out, struct err *);

MUST_CHECK bool log_head_get(struct db *, struct arena *, struct log_head *out, struct err *);
MUST_CHECK bool log_head_set(struct db *, const struct log_head *, struct err *);
