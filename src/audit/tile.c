#include "audit/tile.h"

#include <assert.h>
#include <inttypes.h>

#define GROUP 1000 /* an index is written three digits to a folder */

uint64_t tile_level_size(int level, uint64_t size)
{
    return level < TILE_LEVELS ? size >> (TILE_HEIGHT * MAX(level, 0)) : 0;
}

struct tile tile_at_edge(int level, uint64_t size)
{
    uint64_t count = tile_level_size(level, size);
    return (struct tile){ level, count / TILE_WIDTH, count % TILE_WIDTH };
}

struct tile tile_in_tree(int level, uint64_t index, uint64_t size)
{
    struct tile edge = tile_at_edge(level, size);
    return index == edge.index ? edge : (struct tile){ level, index, index < edge.index ? TILE_WIDTH : 0 };
}

struct tile_path tile_path(struct tile tile)
{
    struct tile_path path;
    struct buf text = buf_fixed(path.text, sizeof path.text);
    if (tile.level == TILE_ENTRIES)
        buf_adds(&text, "tile/entries/");
    else
        buf_addf(&text, "tile/%d/", tile.level);
    uint64_t unit = 1;
    while (tile.index / unit >= GROUP)
        unit *= GROUP;
    for (; unit > 1; unit /= GROUP)
        buf_addf(&text, "x%03" PRIu64 "/", tile.index / unit % GROUP);
    buf_addf(&text, "%03" PRIu64, tile.index % GROUP);
    if (tile.width < TILE_WIDTH)
        buf_addf(&text, ".p/%zu", tile.width);
    return path;
}

static bool eat_number(struct str *text, int64_t limit, int64_t *out)
{
    return str_to_int(str_eat_while(text, ascii_is_digit), out) && *out < limit;
}

static bool eat_index(struct str *text, uint64_t *index)
{
    *index = 0;
    for (bool more = true; more;) {
        int64_t group;
        more = str_eat(text, "x");
        if (*index > INT64_MAX / GROUP || !eat_number(text, GROUP, &group) || (more && !str_eat(text, "/")))
            return false;
        *index = *index * GROUP + (uint64_t)group;
    }
    return true;
}

bool tile_from_path(struct str path, struct tile *out)
{
    struct str rest = path;
    int64_t level = TILE_ENTRIES, width = TILE_WIDTH;
    uint64_t index;
    if (!str_eat(&rest, "tile/") || !(str_eat(&rest, "entries") || eat_number(&rest, TILE_LEVELS, &level)) ||
        !str_eat(&rest, "/") || !eat_index(&rest, &index) ||
        (str_eat(&rest, ".p/") && !eat_number(&rest, TILE_WIDTH, &width)))
        return false;
    struct tile tile = { (int)level, index, (size_t)width };
    if (!width || !str_is(path, tile_path(tile).text))
        return false;
    *out = tile;
    return true;
}

void bundle_add(struct buf *bundle, struct str entry)
{
    assert(entry.len <= UINT16_MAX);
    buf_addc(bundle, (char)(entry.len >> 8));
    buf_addc(bundle, (char)entry.len);
    buf_add(bundle, entry);
}

bool bundle_next(struct str *bundle, struct str *entry)
{
    if (bundle->len < 2)
        return false;
    size_t size = (size_t)(uint8_t)bundle->ptr[0] << 8 | (uint8_t)bundle->ptr[1];
    if (bundle->len - 2 < size)
        return false;
    *entry = (struct str){ bundle->ptr + 2, size };
    *bundle = str_skip(*bundle, 2 + size);
    return true;
}

struct str tile_cut(struct tile tile, struct str wider)
{
    if (tile.level != TILE_ENTRIES)
        return str_head(wider, tile.width * SHA256_SIZE);
    struct str rest = wider, entry;
    for (size_t count = 0; count < tile.width && bundle_next(&rest, &entry);)
        count++;
    return str_head(wider, wider.len - rest.len);
}
