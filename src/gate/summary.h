/* The part of a file that says what it needs, for ecosystems whose listings do not. */
#pragma once

#include "gate/package.h"
#include "gate/parts.h"

bool summary_read_cached(struct gate *, struct arena *, const struct package *, const struct listed_file *,
                         struct str *out);

/* From the cache, the upstream's sidecar, or else the file. Without `may_download` it may come out empty.
 * ERR_MISMATCH if the file misses its listed hash. */
MUST_CHECK bool summary_read(struct gate *, struct arena *, struct package *, const struct listed_file *,
                             bool may_download, int64_t deadline_ms, struct str *out, struct err *);
