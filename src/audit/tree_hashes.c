#include "audit/tree_hashes.h"

#include "audit/tile.h"
#include "store/tree_rows.h"

#include <inttypes.h>

#define CATCH_UP_MEMORY_MAX (1024 * MIB) /* 48 bytes for 256 entries */
#define ROWS_PER_TURN 4096

struct subtree {
    int level;
    uint64_t index;
    struct sha256 hash;
};
typedef LIST(struct subtree) subtree_list;

/* Steps `subtree`, which starts as zero, through those that the next leaf completes. */
static bool next_completed(const struct merkle_tree *tree, const struct sha256 *leaf, struct subtree *subtree)
{
    int level = subtree->level + 1, height = level * TILE_HEIGHT;
    if (__builtin_ctzll(tree->size + 1) < height)
        return false;
    *subtree = (struct subtree){ level, tree->size >> height, merkle_completed(tree, leaf, height) };
    return true;
}

static bool store(struct db *db, const struct subtree *subtree, struct err *err)
{
    struct tree_row row = { subtree->level, subtree->index, sha256_bytes(&subtree->hash) };
    return tree_rows_insert(db, &row, err);
}

static bool check(struct db *db, const struct subtree *subtree, struct err *err)
{
    AUTO(rows_close)
    struct rows rows = tree_rows_select(db, subtree->level, subtree->index, subtree->index + 1);
    struct tree_row row;
    if (!tree_rows_next(&rows, &row))
        return rows_ok(&rows, err);
    int height = subtree->level * TILE_HEIGHT;
    return str_eq(row.hash, sha256_bytes(&subtree->hash)) ||
           err_set(err, ERR_MISMATCH, "entries %" PRIu64 " to %" PRIu64 " do not have their stored hash",
                   subtree->index << height, ((subtree->index + 1) << height) - 1);
}

static bool append(struct db *db, struct merkle_tree *tree, const struct sha256 *leaf,
                   bool (*visit)(struct db *, const struct subtree *, struct err *), struct err *err)
{
    for (struct subtree subtree = { 0 }; next_completed(tree, leaf, &subtree);)
        if (!visit(db, &subtree, err))
            return false;
    merkle_append(tree, leaf);
    return true;
}

bool tree_hashes_append(struct db *db, struct merkle_tree *tree, const struct sha256 *leaf, struct err *err)
{
    return append(db, tree, leaf, store, err);
}

bool tree_hashes_check_append(struct db *db, struct merkle_tree *tree, const struct sha256 *leaf,
                              struct err *err)
{
    return append(db, tree, leaf, check, err);
}

static bool compute_all(struct db *db, struct arena *arena, const struct merkle_tree *head, subtree_list *out,
                        struct err *err)
{
    struct merkle_tree tree = { 0 };
    AUTO(rows_close) struct rows rows = tree_rows_select(db, 0, 0, head->size);
    for (struct tree_row row; tree_rows_next(&rows, &row) && row.hash.len == SHA256_SIZE;) {
        const struct sha256 *leaf = (const struct sha256 *)row.hash.ptr;
        for (struct subtree subtree = { 0 }; next_completed(&tree, leaf, &subtree);)
            if (!LIST_PUSH(arena, out, subtree, err))
                return false;
        merkle_append(&tree, leaf);
    }
    return rows_ok(&rows, err) &&
           ((tree.size == head->size && str_eq(merkle_peaks(&tree), merkle_peaks(head))) ||
            err_set(err, ERR_MISMATCH, "the log's entries do not give its root; run `sandgate log verify`"));
}

static bool store_turn(struct db *db, const struct subtree subtrees[], size_t count, struct err *err)
{
    bool ok = db_begin(db, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = store(db, &subtrees[i], err);
    ok = ok && db_commit(db, err);
    db_rollback(db);
    return ok;
}

static uint64_t count_subtrees(uint64_t size)
{
    uint64_t count = 0;
    for (int level = 1; level < TILE_LEVELS; level++)
        count += tile_level_size(level, size);
    return count;
}

bool tree_hashes_catch_up(struct db *db, const struct merkle_tree *head, struct err *err)
{
    uint64_t stored;
    if (!tree_rows_count(db, &stored, err))
        return false;
    if (stored >= count_subtrees(head->size))
        return true;
    AUTO(arena_free) struct arena *arena = arena_new(CATCH_UP_MEMORY_MAX, err);
    subtree_list all = { 0 };
    if (!arena || !compute_all(db, arena, head, &all, err))
        return false;
    for (size_t done = 0; done < all.count; done += ROWS_PER_TURN)
        if (!store_turn(db, &all.items[done], MIN(all.count - done, ROWS_PER_TURN), err))
            return false;
    return true;
}
