#include "audit/tile_entries.h"

#include "base/scan.h"

#include <inttypes.h>

static bool check_bundle(struct tile tile, struct str bundle, struct str leaves, struct err *err)
{
    for (uint64_t index = tile.index * TILE_WIDTH; leaves.len; index++) {
        struct str entry;
        if (!bundle_next(&bundle, &entry))
            return err_set(err, ERR_MISMATCH, "entry %" PRIu64 " is missing or cut short", index);
        struct sha256 leaf = merkle_leaf(entry);
        if (!str_eq(str_head(leaves, SHA256_SIZE), sha256_bytes(&leaf)))
            return err_set(err, ERR_MISMATCH, "entry %" PRIu64 " was changed", index);
        leaves = str_skip(leaves, SHA256_SIZE);
    }
    return !bundle.len || err_set(err, ERR_MISMATCH, "it goes on after its %zu entries", tile.width);
}

bool tile_entries_bundle(struct tile_tree *tree, uint64_t index, struct buf *bundle, struct err *err)
{
    struct tile tile = tile_in_tree(TILE_ENTRIES, index, tile_tree_head(tree)->size);
    struct tile_source source = tile_tree_source(tree);
    struct str leaves, bytes;
    bundle->len = 0;
    if (!tile_tree_tile(tree, 0, index, &leaves, err) || !source.read(source.context, tile, bundle, err))
        return false;
    return (buf_finish(bundle, &bytes, err) && check_bundle(tile, bytes, leaves, err)) ||
           err_wrap(err, "%s", tile_path(tile).text);
}

/* These members are plain words, which need no unescaping. */
static bool unquote(struct str *value)
{
    if (!value->len)
        return true;
    *value = entry_unquote(*value);
    return value->len;
}

static bool read_entry(struct str text, uint64_t index, struct walked_entry *out, struct err *err)
{
    int64_t stated;
    if (!scan_document(text, &text, err))
        return err_set(err, ERR_MISMATCH, "it is not JSON");
    struct entry_members has = entry_members(text);
    *out =
        (struct walked_entry){ .text = text, .kind = has.kind, .sandbox = has.sandbox, .named = has.named };
    if (!scan_int(has.index, &stated) || !out->kind.len || !unquote(&out->kind) || !unquote(&out->sandbox) ||
        (out->sandbox.len && !scan_int(has.seq, &out->seq)))
        return err_set(err, ERR_MISMATCH, "its index, kind, sandbox or seq is unreadable");
    return (uint64_t)stated == index ||
           err_set(err, ERR_MISMATCH, "it was moved from index %" PRId64, stated);
}

bool tile_entries_walk(struct tile_tree *tree, uint64_t start, entry_visitor *visit, void *context,
                       struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(4 * BUNDLE_SIZE_MAX, err);
    if (!arena)
        return false;
    struct buf bundle = buf_start(arena, BUNDLE_SIZE_MAX);
    struct walked_entry entry;
    for (uint64_t index = start - start % TILE_WIDTH; index < tile_tree_head(tree)->size;) {
        if (!tile_entries_bundle(tree, index / TILE_WIDTH, &bundle, err))
            return false;
        for (struct str rest = buf_text(&bundle), text; bundle_next(&rest, &text); index++)
            if (index >= start && !(read_entry(text, index, &entry, err) && visit(context, &entry, err)))
                return err_wrap(err, "entry %" PRIu64, index);
    }
    return true;
}
