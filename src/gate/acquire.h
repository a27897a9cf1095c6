#pragma once

#include "gate/package.h"
#include "gate/parts.h"
#include "gate/uploads.h"

/* In the order in which they are tried. */
enum source {
    FROM_CACHE,
    FROM_BUCKET,
    FROM_UPSTREAM,
};

/* The slow way to a file, for a job: hashes the cached copy or takes one from the source, holds it to the
 * listing and to its pin, and at first sight pins it and stores its facts record. Gives a descriptor, or -1:
 * ERR_NOT_FOUND if the next source should be tried. */
MUST_CHECK int acquire_file(struct gate *, struct arena *, const struct package *, const struct listed_file *,
                            enum source, struct pin *out, struct err *);

/* The same for bytes whose hash is known, from the cache or the bucket. */
MUST_CHECK int acquire_blob(struct gate *, const struct blob *, struct str file_name, enum source,
                            struct err *);

/* What the bucket should have of a file as its upstream gave it. */
struct parcel acquire_parcel(const struct package *, const struct listed_file *, const struct pin *, int fd);

/* A cached file, hashed. -1 if there is none, or only a damaged one, which goes. */
int acquire_cached(struct cache *, const struct sha256 *, struct str file_name);
