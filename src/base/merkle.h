/* The Merkle tree of RFC 6962: its hashes, a tree that only grows, and the checking of proofs. */
#pragma once

#include "base/hash.h"

/* All that is needed to append: the roots of the perfect subtrees, largest first, one for each bit that is
 * set in `size`. The zero value is the empty tree. */
struct merkle_tree {
    uint64_t size;
    struct sha256 peaks[64];
};

struct sha256 merkle_leaf(struct str entry);
struct sha256 merkle_node(const struct sha256 *left, const struct sha256 *right);
void merkle_append(struct merkle_tree *, const struct sha256 *leaf);
/* The hash of the subtree of 2^height leaves that appending this leaf would complete. */
struct sha256 merkle_completed(const struct merkle_tree *, const struct sha256 *leaf, int height);
struct sha256 merkle_root(const struct merkle_tree *);

/* The bytes of the peaks in use, borrowed from the tree. With the size, they are all there is to store. */
struct str merkle_peaks(const struct merkle_tree *);
/* False if a tree of that size has another number of peaks. */
MUST_CHECK bool merkle_restore(uint64_t size, struct str peaks, struct merkle_tree *out);

/* From the leaves upwards. */
struct merkle_proof {
    const struct sha256 *hashes;
    size_t count;
};

/* Whether the leaf is at `index` in the tree with that size and root. */
MUST_CHECK bool merkle_verify_inclusion(uint64_t index, const struct sha256 *leaf, uint64_t size,
                                        const struct sha256 *root, struct merkle_proof);
/* Whether the new tree starts with the old one, which is not empty. */
MUST_CHECK bool merkle_verify_consistency(uint64_t old_size, const struct sha256 *old_root, uint64_t new_size,
                                          const struct sha256 *new_root, struct merkle_proof);
/* The root that the tree had at `old_size` entries, read off an inclusion proof that has been verified. False
 * if the proof does not pass close enough to that size; that of the entry just before or after it does. */
MUST_CHECK bool merkle_earlier_root(uint64_t index, const struct sha256 *leaf, uint64_t size,
                                    struct merkle_proof, uint64_t old_size, struct sha256 *out);
