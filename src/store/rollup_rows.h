/* The tables of the rollup's database; see audit/rollup.h. A row that is read is valid until the next one. */
#pragma once

#include "store/db.h"

MUST_CHECK bool rollup_rows_migrate(struct db *, struct err *);
/* Inside a transaction. */
MUST_CHECK bool rollup_rows_clear(struct db *, struct err *);

struct span_row {
    int64_t number;
    int64_t earliest_ms, latest_ms;
    struct str last_leaf, terms;
};

MUST_CHECK bool span_rows_insert(struct db *, const struct span_row *, struct err *);
/* Those from `first` to `last`. */
struct rows span_rows_select(struct db *, int64_t first, int64_t last);
struct rows span_rows_select_last(struct db *);
bool span_rows_next(struct rows *, struct span_row *out);

/* What some entry has together. The package is a purl; it and the rule may be empty. */
struct facet_row {
    struct str package, kind, rule;
};

/* It may be there already. */
MUST_CHECK bool facet_rows_add(struct db *, const struct facet_row *, struct err *);
/* Those of a purl without a version or, if that is empty, those without a package. */
struct rows facet_rows_select(struct db *, struct str name);
bool facet_rows_next(struct rows *, struct facet_row *out);

struct figure_row {
    int64_t hour_ms; /* its start */
    int64_t measure;
    struct str subject;
    int64_t amount;
};

/* Adds to any amount that is there. */
MUST_CHECK bool figure_rows_add(struct db *, const struct figure_row *, struct err *);
struct rows figure_rows_select(struct db *, int64_t since_ms);
bool figure_rows_next(struct rows *, struct figure_row *out);
