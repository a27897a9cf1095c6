/* A summary of consecutive entries: their first and last time, and a Bloom filter of their facets. A search
 * looks up which facets it wants, and passes over the spans that hold none of them. */
#pragma once

#include "audit/gist.h"
#include "base/map.h"
#include "store/rollup_rows.h"

/* Stored spans depend on these, and on facet_hash. */
#define SPAN_ENTRIES 256
#define SPAN_TERM_BYTES 768

struct span {
    int64_t earliest_ms, latest_ms;
    unsigned char terms[SPAN_TERM_BYTES];
    bool is_opaque; /* it has a facet that is too long to be stored, so it may hold anything */
};
#define SPAN_EMPTY ((struct span){ .earliest_ms = INT64_MAX, .latest_ms = INT64_MIN })

/* An entry has a facet for each of its rules, and one without if none leads; and the same again without its
 * package. They are also put in `facets`, whose values are `struct facet_row`. */
MUST_CHECK bool span_add(struct span *, struct map *facets, struct str kind, const struct gist *,
                         struct err *);
/* It borrows from the span and the leaf. */
struct span_row span_as_row(const struct span *, int64_t number, struct str last_leaf);

uint64_t facet_hash(const struct facet_row *);
/* False only if no entry of the span has a facet with one of those hashes. */
bool span_may_hold(const struct span_row *, const uint64_t hashes[], size_t count);
