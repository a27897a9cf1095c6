#pragma once

#include "gate/package.h"
#include "gate/parts.h"

/* The slow way to a file, for a job: hashes the cached copy or fetches one, holds it to the listing and to
 * its pin, and at first sight pins it and stores its facts record. Gives a descriptor, or -1. Without
 * `may_fetch`, a file that is not cached is ERR_NOT_FOUND. */
MUST_CHECK int acquire_file(struct gate *, struct arena *, const struct package *, const struct listed_file *,
                            bool may_fetch, struct pin *out, struct err *);

/* A cached file, hashed. -1 if there is none, or only a damaged one, which goes. */
int acquire_cached(struct cache *, const struct sha256 *, struct str file_name);
