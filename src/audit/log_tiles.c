#include "audit/log_tiles.h"

#include "audit/anchor.h"
#include "store/log_rows.h"
#include "store/tree_rows.h"

#include <inttypes.h>

#define SCRATCH_MAX (16 * MIB)

static bool entry_is_damaged(uint64_t index, struct err *err)
{
    return err_set(err, ERR_MISMATCH, "entry %" PRIu64 " is missing or damaged", index);
}

static bool read_bundle(struct db *db, struct tile tile, struct buf *out, struct err *err)
{
    uint64_t next = tile.index * TILE_WIDTH, end = next + tile.width;
    AUTO(rows_close) struct rows rows = log_rows_select(db, STR_NONE, (int64_t)next - 1, (int64_t)tile.width);
    for (struct log_row row; log_rows_next(&rows, &row); next++) {
        if ((uint64_t)row.index != next || row.entry.len > UINT16_MAX)
            break;
        bundle_add(out, row.entry);
    }
    return rows_ok(&rows, err) && (next == end || entry_is_damaged(next, err));
}

static bool read_stored(struct db *db, struct tile tile, struct sha256 hashes[], bool found[],
                        struct err *err)
{
    uint64_t start = tile.index * TILE_WIDTH;
    AUTO(rows_close) struct rows rows = tree_rows_select(db, tile.level, start, start + tile.width);
    for (struct tree_row row; tree_rows_next(&rows, &row);) {
        if (row.hash.len != SHA256_SIZE || row.index - start >= tile.width)
            continue;
        memcpy(&hashes[row.index - start], row.hash.ptr, SHA256_SIZE);
        found[row.index - start] = true;
    }
    return rows_ok(&rows, err);
}

/* A hash that is not stored is the top of the tile below it. */
static bool read_hashes(struct db *db, struct tile tile, struct sha256 hashes[], struct err *err)
{
    bool found[TILE_WIDTH] = { 0 };
    if (!read_stored(db, tile, hashes, found, err))
        return false;
    for (size_t i = 0; i < tile.width; i++) {
        if (found[i])
            continue;
        uint64_t position = tile.index * TILE_WIDTH + i;
        struct sha256 below[TILE_WIDTH];
        if (tile.level == 0)
            return entry_is_damaged(position, err);
        if (!read_hashes(db, (struct tile){ tile.level - 1, position, TILE_WIDTH }, below, err))
            return false;
        struct merkle_tree subtree = { 0 };
        while (subtree.size < TILE_WIDTH)
            merkle_append(&subtree, &below[subtree.size]);
        hashes[i] = merkle_root(&subtree);
    }
    return true;
}

static bool read_tile(void *db, struct tile tile, struct buf *out, struct err *err)
{
    if (tile.level == TILE_ENTRIES)
        return read_bundle(db, tile, out, err);
    struct sha256 hashes[TILE_WIDTH];
    if (!read_hashes(db, tile, hashes, err))
        return false;
    buf_add(out, (struct str){ (const char *)hashes, tile.width * SHA256_SIZE });
    return true;
}

struct tile_source log_tile_source(struct db *db)
{
    return (struct tile_source){ read_tile, db };
}

static bool read_head(struct db *db, struct arena *arena, struct str *note, struct checkpoint *head,
                      struct err *err)
{
    struct log_head stored;
    struct str origin;
    if (!log_head_get(db, arena, &stored, err))
        return false;
    if (!stored.checkpoint.len)
        return err_set(err, ERR_NOT_FOUND, "the log has no checkpoint yet");
    *note = stored.checkpoint;
    if (checkpoint_peek(*note, &origin, head, err))
        return true;
    err_wrap(err, "the log's own checkpoint");
    return err_as(err, ERR_MISMATCH);
}

struct tile_tree *log_tree_open(struct db *db, struct arena *arena, struct str *note, struct err *err)
{
    struct checkpoint head;
    return read_head(db, arena, note, &head, err) ? tile_tree_open(arena, log_tile_source(db), &head, err)
                                                  : NULL;
}

bool log_check_anchor(struct db *db, const char *dir, struct err *err)
{
    struct signed_head anchor;
    if (!anchor_read(dir, &anchor, err))
        return false;
    if (!anchor.tree.size)
        return true;
    AUTO(arena_free) struct arena *arena = arena_new(SCRATCH_MAX, err);
    struct checkpoint anchored = { anchor.tree.size, merkle_root(&anchor.tree) };
    struct str note;
    struct tile_tree *tree = arena ? log_tree_open(db, arena, &note, err) : NULL;
    return tree && tile_tree_continues(tree, &anchored, ANCHOR_FILE, err);
}

bool log_read_path(struct db *db, struct arena *arena, struct str path, struct str *out, struct err *err)
{
    struct checkpoint head;
    if (str_is(path, CHECKPOINT_PATH))
        return read_head(db, arena, out, &head, err);
    struct tile tile;
    struct str note;
    if (!tile_from_path(path, &tile))
        return err_set(err, ERR_NOT_FOUND, "that is not the path of a checkpoint or a tile");
    if (!read_head(db, arena, &note, &head, err))
        return false;
    if (tile.width > tile_in_tree(tile.level, tile.index, head.size).width)
        return err_set(err, ERR_NOT_FOUND, "the log has not reached %s", tile_path(tile).text);
    struct buf bytes = buf_start(arena, BUNDLE_SIZE_MAX);
    return read_tile(db, tile, &bytes, err) && buf_finish(&bytes, out, err);
}
