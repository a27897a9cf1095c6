#include "base/merkle.h"

#include <assert.h>

static size_t peak_count(uint64_t size)
{
    return (size_t)__builtin_popcountll(size);
}

struct sha256 merkle_node(const struct sha256 *left, const struct sha256 *right)
{
    const struct str parts[] = { STR("\x01"), sha256_bytes(left), sha256_bytes(right) };
    return sha256_of_parts(parts, COUNT(parts));
}

struct sha256 merkle_leaf(struct str entry)
{
    const struct str parts[] = { STR("\x00"), entry };
    return sha256_of_parts(parts, COUNT(parts));
}

void merkle_append(struct merkle_tree *tree, const struct sha256 *leaf)
{
    assert(tree->size < UINT64_MAX);
    size_t count = peak_count(tree->size);
    struct sha256 peak = *leaf;
    /* Adding one to the size: each carry joins two subtrees of equal height. */
    for (uint64_t bits = tree->size; bits & 1; bits >>= 1)
        peak = merkle_node(&tree->peaks[--count], &peak);
    tree->peaks[count] = peak;
    tree->size++;
}

struct sha256 merkle_completed(const struct merkle_tree *tree, const struct sha256 *leaf, int height)
{
    assert(height <= __builtin_ctzll(tree->size + 1));
    struct sha256 hash = *leaf;
    for (size_t count = peak_count(tree->size); height > 0; height--)
        hash = merkle_node(&tree->peaks[--count], &hash);
    return hash;
}

struct sha256 merkle_root(const struct merkle_tree *tree)
{
    size_t count = peak_count(tree->size);
    if (!count)
        return sha256_of(STR(""));
    struct sha256 root = tree->peaks[--count];
    while (count)
        root = merkle_node(&tree->peaks[--count], &root);
    return root;
}

struct str merkle_peaks(const struct merkle_tree *tree)
{
    return (struct str){ (const char *)tree->peaks, peak_count(tree->size) * sizeof(struct sha256) };
}

bool merkle_restore(uint64_t size, struct str peaks, struct merkle_tree *out)
{
    if (peaks.len != peak_count(size) * sizeof(struct sha256))
        return false;
    out->size = size;
    if (peaks.len)
        memmove(out->peaks, peaks.ptr, peaks.len);
    return true;
}

/* The way from one node up to the root. */
struct climb {
    uint64_t index, last; /* of this node and of the last one on its level */
    struct sha256 hash;
    struct sha256 prefix_hash; /* from left siblings alone: the tree that ended where the climb began */
};

static void go_up(struct climb *climb)
{
    climb->index >>= 1;
    climb->last >>= 1;
}

/* False unless the siblings lead exactly to the top. */
static bool climb_to_root(struct climb *climb, struct merkle_proof siblings)
{
    for (size_t i = 0; i < siblings.count; i++, go_up(climb)) {
        if (climb->last == 0)
            return false;
        while (climb->index == climb->last && climb->index % 2 == 0)
            go_up(climb); /* a node without a sibling stands for its parent */
        if (climb->index % 2) {
            climb->hash = merkle_node(&siblings.hashes[i], &climb->hash);
            climb->prefix_hash = merkle_node(&siblings.hashes[i], &climb->prefix_hash);
        } else {
            climb->hash = merkle_node(&climb->hash, &siblings.hashes[i]);
        }
    }
    return climb->last == 0;
}

bool merkle_verify_inclusion(uint64_t index, const struct sha256 *leaf, uint64_t size,
                             const struct sha256 *root, struct merkle_proof proof)
{
    struct climb climb = { index, size - 1, *leaf, *leaf };
    return index < size && climb_to_root(&climb, proof) && sha256_eq(&climb.hash, root);
}

bool merkle_verify_consistency(uint64_t old_size, const struct sha256 *old_root, uint64_t new_size,
                               const struct sha256 *new_root, struct merkle_proof proof)
{
    if (old_size == 0 || old_size > new_size)
        return false;
    if (old_size == new_size)
        return proof.count == 0 && sha256_eq(old_root, new_root);
    if (proof.count == 0)
        return false;

    /* The climb begins at the old tree's smallest peak, which the proof leaves out if it is the old root. */
    const struct sha256 *peak = old_root;
    if (peak_count(old_size) > 1) {
        peak = proof.hashes++;
        proof.count--;
    }
    int height = __builtin_ctzll(old_size);
    struct climb climb = { (old_size - 1) >> height, (new_size - 1) >> height, *peak, *peak };
    return climb_to_root(&climb, proof) && sha256_eq(&climb.prefix_hash, old_root) &&
           sha256_eq(&climb.hash, new_root);
}

bool merkle_earlier_root(uint64_t index, const struct sha256 *leaf, uint64_t size, struct merkle_proof proof,
                         uint64_t old_size, struct sha256 *out)
{
    if (old_size == 0 || old_size >= size)
        return false;
    /* The leaf must lie under the old tree's smallest peak, or under that peak's right sibling. */
    int height = __builtin_ctzll(old_size);
    if (index >> height >> 1 != old_size >> height >> 1)
        return false;

    struct sha256 node = *leaf;
    const struct sha256 *sibling = proof.hashes;
    uint64_t last = size - 1;
    for (int level = 0; last; level++, index >>= 1, last >>= 1) {
        if (index == last && index % 2 == 0)
            continue; /* no sibling; never so at `height`, where the new tree has gone on */
        if (level == height)
            *out = index % 2 ? *sibling : node;
        else if (level < height)
            node = index % 2 ? merkle_node(sibling, &node) : merkle_node(&node, sibling);
        else if (index % 2)
            *out = merkle_node(sibling, out);
        sibling++;
    }
    return true;
}
