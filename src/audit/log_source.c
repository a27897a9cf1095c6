#include "audit/log_source.h"

#define SCRATCH_MAX (4 * BUNDLE_SIZE_MAX)

static bool read_tile(void *context, struct tile tile, struct buf *out, struct err *err)
{
    const struct log_source *source = context;
    AUTO(arena_free) struct arena *scratch = arena_new(SCRATCH_MAX, err);
    size_t limit = tile.level == TILE_ENTRIES ? BUNDLE_SIZE_MAX : TILE_SIZE_MAX;
    struct tile full = { tile.level, tile.index, TILE_WIDTH };
    struct str bytes;
    struct err unused;
    if (!scratch)
        return false;
    if (!source->get(source->context, scratch, tile_path(tile).text, limit, &bytes, err)) {
        if (err->kind != ERR_NOT_FOUND || tile.width == TILE_WIDTH ||
            !source->get(source->context, scratch, tile_path(full).text, limit, &bytes, &unused))
            return false;
        bytes = tile_cut(tile, bytes);
    }
    buf_add(out, bytes);
    return true;
}

struct tile_source log_source_tiles(struct log_source *source)
{
    return (struct tile_source){ read_tile, source };
}
