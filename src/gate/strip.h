/* A file without its install-time code: from the cache or the bucket, or made once however many wait. The
 * hash of the first copy is stored, and every later one must have it. */
#pragma once

#include "gate/download.h"

/* The file has been inspected. `out` has the copy's size and hashes, and the original's record. */
MUST_CHECK bool strip_open(struct gate *, struct package *, const struct listed_file *,
                           const struct download *original, int64_t deadline_ms, struct download *out,
                           struct err *);
