/* A log as it is published: by an admin listener, a static server or a folder. Nothing in it is trusted. */
#pragma once

#include "audit/tile.h"

/* Paths beside those of C2SP, which a source may lack. */
#define HANDOVERS_PATH "handovers" /* the `key` entries, a line each, oldest first */
#define KEY_PATH "key"             /* the verifier key that signs now */
#define RECORDS_PATH "records/"    /* and a SHA-256 in hex: a text that an entry names */
#define HANDOVERS_SIZE_MAX (16 * MIB)

/* `get` fails with ERR_NOT_FOUND for a path that is not there, and never with ERR_MISMATCH. */
struct log_source {
    MUST_CHECK bool (*get)(void *context, struct arena *, const char *path, size_t limit, struct str *out,
                           struct err *);
    void *context;
};

/* A partial tile that is gone is cut from the full one. It borrows the source. */
struct tile_source log_source_tiles(struct log_source *);
