/* The tree of one checkpoint, read from tiles, and its proofs. The source is not trusted: every tile is held
 * to the checkpoint's root before it is used, and one that fails is ERR_MISMATCH, with its path.
 *
 * It keeps two tiles a level, so it is small, and cheapest when asked in the order of the log. */
#pragma once

#include "audit/tile.h"
#include "base/merkle.h"
#include "base/signed_note.h"

struct tile_tree;

/* It lives in the arena, and asks the source only for tiles of the checkpoint's size. */
MUST_CHECK struct tile_tree *tile_tree_open(struct arena *, struct tile_source, const struct checkpoint *,
                                            struct err *);
const struct checkpoint *tile_tree_head(const struct tile_tree *);
struct tile_source tile_tree_source(const struct tile_tree *);

/* Below, a size or an index that lies beyond the tree is ERR_NOT_FOUND. */

/* The bytes of one tile of hashes, valid until the next call. */
MUST_CHECK bool tile_tree_tile(struct tile_tree *, int level, uint64_t index, struct str *out, struct err *);
MUST_CHECK bool tile_tree_leaf(struct tile_tree *, uint64_t index, struct sha256 *out, struct err *);
/* The root that the tree had at `size` entries. */
MUST_CHECK bool tile_tree_root(struct tile_tree *, uint64_t size, struct sha256 *out, struct err *);

/* ERR_MISMATCH unless the tree grew from that checkpoint, which the message calls `name`. */
MUST_CHECK bool tile_tree_continues(struct tile_tree *, const struct checkpoint *, const char *name,
                                    struct err *);

struct proof {
    struct sha256 hashes[64];
    size_t count;
};

static inline struct merkle_proof proof_hashes(const struct proof *proof)
{
    return (struct merkle_proof){ proof->hashes, proof->count };
}

MUST_CHECK bool tile_tree_prove_inclusion(struct tile_tree *, uint64_t index, uint64_t size,
                                          struct proof *out, struct err *);
/* The proof is empty if `old_size` is 0 or `size`. */
MUST_CHECK bool tile_tree_prove_consistency(struct tile_tree *, uint64_t old_size, uint64_t size,
                                            struct proof *out, struct err *);
