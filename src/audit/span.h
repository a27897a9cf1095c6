/* A summary of consecutive entries: their first and last time, and a Bloom filter of their kinds, rules and
 * packages. A search passes over the spans that cannot hold what it wants. */
#pragma once

#include "audit/gist.h"
#include "store/rollup_rows.h"

/* Stored spans depend on these, and on the hash in span.c. */
#define SPAN_ENTRIES 256
#define SPAN_TERM_BYTES 768

enum term_kind {
    TERM_KIND,
    TERM_RULE,
    TERM_PACKAGE, /* a purl without a version */
};

struct span {
    int64_t earliest_ms, latest_ms;
    unsigned char terms[SPAN_TERM_BYTES];
};
#define SPAN_EMPTY ((struct span){ .earliest_ms = INT64_MAX, .latest_ms = INT64_MIN })

void span_add(struct span *, struct str kind, const struct gist *);
/* False only if no entry of the span has it, in any case of letters. */
bool span_may_hold(const struct span_row *, enum term_kind, struct str term);
