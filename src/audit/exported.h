/* A log that was exported to a folder, for reading. Nothing in the folder is trusted. */
#pragma once

#include "audit/tile_verify.h"

#define EXPORTED_TILES "tile"
#define EXPORTED_RECORDS "records"

/* It lives in the arena. A folder without a log is ERR_NOT_FOUND; a file that the log lacks, here or when its
 * tiles are read, is ERR_MISMATCH. */
MUST_CHECK bool exported_open(struct arena *, const char *dir, struct tiled_log *out, struct err *);

/* tile_verify, for which a key is needed. It also checks each sandbox's sequence and, if the folder has
 * records, that none is missing or changed. */
MUST_CHECK bool exported_verify(const char *dir, const struct verification *, struct checkpoint *head,
                                struct err *);
