/* The sandboxes of a log, from its entries alone. It checks that each one's entries count up from its `open`
 * and end at its `close`; a fault is ERR_MISMATCH. */
#pragma once

#include "audit/sandbox.h"
#include "audit/tile_entries.h"

struct census_query {
    int64_t since_ms, until_ms; /* open at some moment from the first to the second */
    const struct label *labels; /* all of them at once, at some moment of its life */
    size_t label_count;
};

/* A sandbox as its last entries state it. */
struct census_line {
    struct str id, owner, labels, sbom;       /* `labels` is JSON; `sbom` is the sealed SBOM's SHA-256 */
    int64_t opened_ms, expires_ms, closed_ms; /* the last is 0 until it is closed */
    int64_t entries, deliveries, refusals;
    bool had_labels;
};
typedef LIST(struct census_line *) census_lines;

struct census;

/* It lives in the arena. Without a query it only checks, and keeps little more than each id. */
MUST_CHECK struct census *census_new(struct arena *, const struct census_query *, struct err *);
/* An entry_visitor, whose context is the census. */
MUST_CHECK bool census_visit(void *census, const struct walked_entry *, struct err *);
/* Those that match the query, in the order in which they were opened. */
MUST_CHECK bool census_matches(const struct census *, census_lines *out, struct err *);

/* Keeps the `count` lines with the lowest SHA-256 of "SEED ID", in their order. */
MUST_CHECK bool census_sample(struct arena *, census_lines *, size_t count, struct str seed, struct err *);
