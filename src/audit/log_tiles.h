/* The database's log as tiles. Nothing here needs the key or checks a signature. What lies below a signed
 * head never changes, so no snapshot is needed either. */
#pragma once

#include "audit/tile_tree.h"
#include "store/db.h"

/* Any tile or bundle that the log has or had. Entries that are missing are ERR_MISMATCH. */
struct tile_source log_tile_source(struct db *);

/* The tree of the stored checkpoint, and that checkpoint. ERR_NOT_FOUND if none was ever signed. For another
 * checkpoint of this log, pass log_tile_source to tile_tree_open. */
MUST_CHECK struct tile_tree *log_tree_open(struct db *, struct arena *, struct str *note, struct err *);

/* ERR_MISMATCH unless the stored tree grew from the anchor in the data folder. Call it outside a snapshot,
 * which a running gate could put the anchor ahead of. */
MUST_CHECK bool log_check_anchor(struct db *, const char *dir, struct err *);

/* The bytes at `checkpoint`, `tile/L/N[.p/W]` or `tile/entries/N[.p/W]`. Any other path or spelling, and a
 * tile that the log has not reached, is ERR_NOT_FOUND. */
MUST_CHECK bool log_read_path(struct db *, struct arena *, struct str path, struct str *out, struct err *);
