/* The index of first deliveries, by which a release leads to the sandboxes that got it. It has a row for the
 * first time that each sandbox got each file, and one for the file's debut, with the packages that the file
 * depends on or bundles. It is a pure function of the log's first entries, and says how many those are. */
#pragma once

#include "audit/arrival_facts.h"
#include "base/map.h"
#include "base/recent.h"
#include "store/store.h"

/* Keeps the index in step within one write transaction. */
struct indexer {
    struct db *db;
    struct arena *arena;
    int64_t extent_before, extent, logged_before;
    struct map seen;       /* the keys of this transaction, for which a repeat costs no query */
    struct recent *debuts; /* may be set, to spare queries across transactions: some that are committed */
};

MUST_CHECK bool indexer_begin(struct indexer *, struct db *, struct arena *, struct err *);
/* For each entry that is appended. While the index is behind, and from an entry whose records are damaged, it
 * does nothing; arrivals_complete then does the work or reports the damage. */
MUST_CHECK bool indexer_add(struct indexer *, const struct log_row *, struct err *);
/* Before the commit. */
MUST_CHECK bool indexer_finish(struct indexer *, struct err *);

/* Hears how many entries are still to be indexed; false ends the work. */
struct catch_up_observer {
    MUST_CHECK bool (*proceed)(void *context, int64_t left, struct err *);
    void *context;
};

/* Indexes any entries that an earlier release wrote, in transactions short enough for a gate to go on
 * serving. */
MUST_CHECK bool arrivals_complete(struct store *, const struct catch_up_observer *, struct err *);
