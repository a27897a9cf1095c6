/* Remembers the hashes that were met most recently, in a fixed amount of memory: a cache in front of a
 * look-up whose answer, once it is yes, stays yes. The hashes must be keyed, as map_hash's are. */
#pragma once

#include "base/arena.h"

struct recent {
    struct recent_bucket *buckets;
    size_t bucket_count;
};

/* Takes 8 bytes for each hash of `capacity`. */
MUST_CHECK bool recent_start(struct recent *, struct arena *, size_t capacity, struct err *);
/* Whether it was remembered; either way it is now. */
bool recent_meet(struct recent *, uint64_t hash);
/* Only asks. */
bool recent_has(const struct recent *, uint64_t hash);
