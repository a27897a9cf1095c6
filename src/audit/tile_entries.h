/* The entries of a tile_tree, each held to its leaf. One that fails is ERR_MISMATCH, with its index and path.
 */
#pragma once

#include "audit/entry.h"
#include "audit/tile_tree.h"

/* Replaces what is in `bundle`, whose limit should be BUNDLE_SIZE_MAX. */
MUST_CHECK bool tile_entries_bundle(struct tile_tree *, uint64_t index, struct buf *bundle, struct err *);

/* It is valid while it is visited. */
struct walked_entry {
    struct str text; /* a JSON object */
    struct str kind, sandbox;
    int64_t seq; /* 0, and no sandbox, for the gate's own */
    struct entry_digests named;
};
typedef bool entry_visitor(void *context, const struct walked_entry *, struct err *);

/* Visits the entries from `start` on. A walk from 0 reads, and so checks, every tile of every level. */
MUST_CHECK bool tile_entries_walk(struct tile_tree *, uint64_t start, entry_visitor *, void *context,
                                  struct err *);
