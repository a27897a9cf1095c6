/* The tiles of c2sp.org/tlog-tiles: their arithmetic and their paths. A hash of level L stands for 256^L
 * entries, and a tile is up to 256 neighbours of one level. */
#pragma once

#include "base/hash.h"

#define TILE_HEIGHT 8
#define TILE_WIDTH 256
#define TILE_LEVELS 8     /* enough for 2^63 entries */
#define TILE_ENTRIES (-1) /* in place of a level: the bundle of the entries themselves */

#define TILE_SIZE_MAX (TILE_WIDTH * (size_t)SHA256_SIZE)
#define BUNDLE_SIZE_MAX (TILE_WIDTH * (2 + (size_t)UINT16_MAX))
#define CHECKPOINT_PATH "checkpoint"

struct tile {
    int level;
    uint64_t index;
    size_t width; /* partial below TILE_WIDTH */
};

/* How many hashes of that level, or entries, a tree of `size` entries has. */
uint64_t tile_level_size(int level, uint64_t size);
/* The tile as a tree of `size` entries has it; its width is 0 if it has not begun. */
struct tile tile_in_tree(int level, uint64_t index, uint64_t size);
/* The first tile of the level that is not full. */
struct tile tile_at_edge(int level, uint64_t size);

struct tile_path {
    char text[64]; /* "tile/0/x001/234.p/5" */
};
struct tile_path tile_path(struct tile);
/* Takes only the one spelling that tile_path gives. */
MUST_CHECK bool tile_from_path(struct str path, struct tile *out);

void bundle_add(struct buf *bundle, struct str entry);
/* Takes the first entry off; false if there is no whole one. */
MUST_CHECK bool bundle_next(struct str *bundle, struct str *entry);

/* The bytes of a tile, from those of a wider one at its place. */
struct str tile_cut(struct tile, struct str wider);

/* Where tiles come from: the database, a folder or a server. `read` adds the tile's bytes to `out`, whose
 * failure is for the caller to find. */
struct tile_source {
    MUST_CHECK bool (*read)(void *context, struct tile, struct buf *out, struct err *);
    void *context;
};
