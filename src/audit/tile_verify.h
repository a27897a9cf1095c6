/* Verifies a whole log from its tiles, wherever they come from. */
#pragma once

#include "audit/tile_entries.h"
#include "audit/verify.h"

struct tiled_log {
    struct tile_source source;
    struct str note; /* its checkpoint */
};

/* Checks every tile and entry against the checkpoint, and then that a trusted key or a successor signs it and
 * that it continues the saved ones. Without any key, no signature is checked. Any fault is ERR_MISMATCH.
 *
 * The hand-overs of the key are among the entries, so what `visit` saw counts only once this returns true. */
MUST_CHECK bool tile_verify(const struct tiled_log *, const struct verification *, entry_visitor *visit,
                            void *context, struct checkpoint *head, struct err *);
