#include "audit/tile_tree.h"

#include <inttypes.h>

/* A tile's hashes, then row by row the nodes above them. */
struct loaded_tile {
    struct tile tile; /* of width 0 until it is known to be true */
    struct sha256 nodes[2 * TILE_WIDTH];
};

struct tile_tree {
    struct tile_source source;
    struct checkpoint head;
    struct loaded_tile edges[TILE_LEVELS], recent[TILE_LEVELS];
};

static struct sha256 *row_of(struct loaded_tile *loaded, int height)
{
    return &loaded->nodes[2 * TILE_WIDTH - (2 * TILE_WIDTH >> height)];
}

static bool load(struct tile_tree *tree, struct tile tile, struct loaded_tile *out, struct err *err)
{
    struct buf bytes = buf_fixed((char *)out->nodes, TILE_SIZE_MAX + 1);
    out->tile.width = 0;
    if (!tree->source.read(tree->source.context, tile, &bytes, err))
        return false;
    if (bytes.failure || bytes.len != tile.width * SHA256_SIZE)
        return err_set(err, ERR_MISMATCH, "%s is not %zu hashes long", tile_path(tile).text, tile.width);
    for (int height = 1; height <= TILE_HEIGHT; height++) {
        const struct sha256 *below = row_of(out, height - 1);
        for (size_t i = 0; i < tile.width >> height; i++)
            row_of(out, height)[i] = merkle_node(&below[2 * i], &below[2 * i + 1]);
    }
    return true;
}

static bool blame(struct tile tile, struct err *err)
{
    return err_set(err, ERR_MISMATCH, "%s does not have the hashes that were signed", tile_path(tile).text);
}

/* A full tile is true if its top is in the tile above it, and so on up to a tile at the edge. */
static struct loaded_tile *true_tile(struct tile_tree *tree, int level, uint64_t index, struct err *err)
{
    struct tile tile = tile_in_tree(level, index, tree->head.size);
    struct loaded_tile *loaded = &tree->recent[level];
    if (tile.width < TILE_WIDTH)
        return &tree->edges[level];
    if (loaded->tile.width && loaded->tile.index == index)
        return loaded;
    const struct loaded_tile *above = true_tile(tree, level + 1, index / TILE_WIDTH, err);
    if (!above || !load(tree, tile, loaded, err))
        return NULL;
    if (!sha256_eq(row_of(loaded, TILE_HEIGHT), &above->nodes[index % TILE_WIDTH])) {
        blame(tile, err);
        return NULL;
    }
    loaded->tile = tile;
    return loaded;
}

/* The hash of the 2^height entries from `start`, which is a multiple of that. */
static bool subtree_hash(struct tile_tree *tree, uint64_t start, int height, struct sha256 *out,
                         struct err *err)
{
    int level = height / TILE_HEIGHT, row = height % TILE_HEIGHT;
    uint64_t position = tile_level_size(level, start);
    struct loaded_tile *loaded = true_tile(tree, level, position / TILE_WIDTH, err);
    if (loaded)
        *out = row_of(loaded, row)[position % TILE_WIDTH >> row];
    return loaded;
}

static int floor_log2(uint64_t number)
{
    return 63 - __builtin_clzll(number);
}

/* The hash of the entries from `start` up to `end`, which are a node of the tree of size `end` or more. */
static bool range_hash(struct tile_tree *tree, uint64_t start, uint64_t end, struct sha256 *out,
                       struct err *err)
{
    struct merkle_tree range = { .size = end - start };
    for (struct sha256 *peak = range.peaks; start < end; peak++) {
        int height = floor_log2(end - start);
        if (!subtree_hash(tree, start, height, peak, err))
            return false;
        start += UINT64_C(1) << height;
    }
    *out = merkle_root(&range);
    return true;
}

static bool has_top(struct tile_tree *tree, struct tile tile, const struct sha256 *top)
{
    struct loaded_tile *loaded = &tree->recent[tile.level];
    struct err unused;
    return load(tree, tile, loaded, &unused) && sha256_eq(row_of(loaded, TILE_HEIGHT), top);
}

/* Of the partial tiles that fail together, the one at odds with the full tiles under it, or else the lowest.
 */
static bool blame_edge(struct tile_tree *tree, struct err *err)
{
    if (!tree->head.size)
        return err_set(err, ERR_MISMATCH, "the checkpoint's root is not that of an empty log");
    int lowest = __builtin_ctzll(tree->head.size) / TILE_HEIGHT;
    for (int level = TILE_LEVELS - 1; level > lowest; level--) {
        const struct loaded_tile *edge = &tree->edges[level];
        for (size_t i = 0; i < edge->tile.width; i++) {
            struct tile below = { level - 1, edge->tile.index * TILE_WIDTH + i, TILE_WIDTH };
            if (!has_top(tree, below, &edge->nodes[i]))
                return blame(edge->tile, err);
        }
    }
    return blame(tree->edges[lowest].tile, err);
}

/* The partial tiles hold all the peaks, so together they give the root. */
static bool load_edges(struct tile_tree *tree, struct err *err)
{
    for (int level = 0; level < TILE_LEVELS; level++) {
        struct tile edge = tile_at_edge(level, tree->head.size);
        if (edge.width && !load(tree, edge, &tree->edges[level], err))
            return false;
        tree->edges[level].tile = edge;
    }
    struct sha256 root;
    return range_hash(tree, 0, tree->head.size, &root, err) &&
           (sha256_eq(&root, &tree->head.root) || blame_edge(tree, err));
}

struct tile_tree *tile_tree_open(struct arena *arena, struct tile_source source,
                                 const struct checkpoint *head, struct err *err)
{
    struct tile_tree *tree = ARENA_NEW(arena, struct tile_tree, 1, err);
    if (!tree)
        return NULL;
    tree->source = source;
    tree->head = *head;
    return load_edges(tree, err) ? tree : NULL;
}

const struct checkpoint *tile_tree_head(const struct tile_tree *tree)
{
    return &tree->head;
}

struct tile_source tile_tree_source(const struct tile_tree *tree)
{
    return tree->source;
}

static bool check_size(uint64_t size, uint64_t limit, struct err *err)
{
    return size <= limit ||
           err_set(err, ERR_NOT_FOUND, "the tree has %" PRIu64 " entries, not %" PRIu64, limit, size);
}

static bool check_index(uint64_t index, uint64_t size, struct err *err)
{
    return index < size ||
           err_set(err, ERR_NOT_FOUND, "there is no entry %" PRIu64 " in a tree of %" PRIu64, index, size);
}

bool tile_tree_tile(struct tile_tree *tree, int level, uint64_t index, struct str *out, struct err *err)
{
    if (level < 0 || !tile_in_tree(level, index, tree->head.size).width)
        return err_set(err, ERR_NOT_FOUND, "the tree has no such tile");
    const struct loaded_tile *loaded = true_tile(tree, level, index, err);
    if (loaded)
        *out = (struct str){ (const char *)loaded->nodes, loaded->tile.width * SHA256_SIZE };
    return loaded;
}

bool tile_tree_leaf(struct tile_tree *tree, uint64_t index, struct sha256 *out, struct err *err)
{
    return check_index(index, tree->head.size, err) && subtree_hash(tree, index, 0, out, err);
}

bool tile_tree_root(struct tile_tree *tree, uint64_t size, struct sha256 *out, struct err *err)
{
    return check_size(size, tree->head.size, err) && range_hash(tree, 0, size, out, err);
}

bool tile_tree_continues(struct tile_tree *tree, const struct checkpoint *earlier, const char *name,
                         struct err *err)
{
    struct sha256 root;
    if (earlier->size > tree->head.size)
        return err_set(err, ERR_MISMATCH, "the log ends after %" PRIu64 " entries, but %s signs %" PRIu64,
                       tree->head.size, name, earlier->size);
    return range_hash(tree, 0, earlier->size, &root, err) &&
           (sha256_eq(&root, &earlier->root) ||
            err_set(err, ERR_MISMATCH, "the first %" PRIu64 " entries are not those that %s signs",
                    earlier->size, name));
}

/* Adds the siblings on the way up from the node of 2^height entries that holds the entry `index`. */
static bool add_siblings(struct tile_tree *tree, uint64_t index, int height, uint64_t size,
                         struct proof *proof, struct err *err)
{
    for (; (size - 1) >> height; height++) {
        uint64_t start = ((index >> height) ^ 1) << height, end = start + (UINT64_C(1) << height);
        if (start < size && !range_hash(tree, start, MIN(end, size), &proof->hashes[proof->count++], err))
            return false;
    }
    return true;
}

bool tile_tree_prove_inclusion(struct tile_tree *tree, uint64_t index, uint64_t size, struct proof *out,
                               struct err *err)
{
    out->count = 0;
    return check_size(size, tree->head.size, err) && check_index(index, size, err) &&
           add_siblings(tree, index, 0, size, out, err);
}

bool tile_tree_prove_consistency(struct tile_tree *tree, uint64_t old_size, uint64_t size, struct proof *out,
                                 struct err *err)
{
    out->count = 0;
    if (!check_size(size, tree->head.size, err) || !check_size(old_size, size, err))
        return false;
    if (old_size == 0 || old_size == size)
        return true;
    /* It is the way up from the old tree's last peak, which goes first unless it is the old root. */
    int height = __builtin_ctzll(old_size);
    uint64_t peak = old_size - (UINT64_C(1) << height);
    return (!peak || subtree_hash(tree, peak, height, &out->hashes[out->count++], err)) &&
           add_siblings(tree, peak, height, size, out, err);
}
