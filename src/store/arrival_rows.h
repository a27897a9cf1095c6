/* The index of first deliveries, as stored; audit/arrivals.h gives it its meaning. A row that is read is
 * valid until the next one. Purls sort so that a name's releases lie together, from "NAME@" up to "NAMEA". */
#pragma once

#include "store/db.h"

struct arrival_row {
    struct str package; /* a purl with its version */
    struct str sandbox; /* empty for a debut: the first delivery to anybody */
    int64_t file;       /* tells the files of a release apart */
    int64_t index;      /* of the `deliver` entry */
};

enum mention_kind {
    MENTION_DEPENDENCY,
    MENTION_BUNDLED,
    MENTION_CONDITIONAL, /* a dependency with a marker */
    MENTION_UNSEARCHED,  /* whatever a file that was not inspected may bundle; the target is its own purl */
};

/* Another package, as the records of a delivered file name it. */
struct mention_row {
    enum mention_kind kind;
    struct str target; /* a purl: bare for a dependency; with "@" and any version for a bundled copy */
    struct str detail; /* the dependency's range, or the copy's path */
    int64_t debut, position;
    struct str package; /* as in the file's arrivals */
    int64_t file;
};

/* How many of the log's entries are indexed, and how many there are. */
MUST_CHECK bool arrival_rows_extent(struct db *, int64_t *indexed, int64_t *logged, struct err *);
MUST_CHECK bool arrival_rows_set_extent(struct db *, int64_t indexed, struct err *);

/* Leaves an earlier row with that key as it is. */
MUST_CHECK bool arrival_rows_insert(struct db *, const struct arrival_row *, struct err *);
/* The index that is stored under the row's key, or ARRIVAL_NONE. */
MUST_CHECK bool arrival_rows_find(struct db *, const struct arrival_row *, int64_t *index, struct err *);
#define ARRIVAL_NONE INT64_MAX

struct rows arrival_rows_select_all(struct db *);
/* By sandbox, and without debuts. */
struct rows arrival_rows_select(struct db *, struct str package);
bool arrival_rows_next(struct rows *, struct arrival_row *out);

/* The least purl above `after` that was delivered or bundled; empty if there is none. */
MUST_CHECK bool arrival_rows_next_package(struct db *, struct arena *, struct str after, struct str *out,
                                          struct err *);
/* The sandboxes that got a release or a copy of it, and did not before entry number `from`: in column 0, in
 * the order in which they got it. */
struct rows arrival_rows_select_newcomers(struct db *, struct str package, int64_t from);

MUST_CHECK bool mention_rows_insert(struct db *, const struct mention_row *, struct err *);
struct rows mention_rows_select_all(struct db *);
/* Each different one once, without `debut` and `position`. */
struct rows mention_rows_select(struct db *, enum mention_kind, struct str target);
bool mention_rows_next(struct rows *, struct mention_row *out);
MUST_CHECK bool mention_rows_count(struct db *, enum mention_kind, int64_t *out, struct err *);
