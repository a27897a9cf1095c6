#include "base/recent.h"

#define WAYS 8

struct recent_bucket {
    uint64_t hashes[WAYS]; /* the latest first */
};

bool recent_start(struct recent *recent, struct arena *arena, size_t capacity, struct err *err)
{
    recent->bucket_count = capacity / WAYS + 1;
    recent->buckets = ARENA_NEW(arena, struct recent_bucket, recent->bucket_count, err);
    return recent->buckets;
}

bool recent_meet(struct recent *recent, uint64_t hash)
{
    uint64_t *hashes = recent->buckets[hash % recent->bucket_count].hashes, displaced = hash;
    for (size_t way = 0; way < WAYS; way++) {
        uint64_t here = hashes[way];
        hashes[way] = displaced;
        if (here == hash)
            return true;
        displaced = here;
    }
    return false;
}

bool recent_has(const struct recent *recent, uint64_t hash)
{
    const uint64_t *hashes = recent->buckets[hash % recent->bucket_count].hashes;
    size_t way = 0;
    while (way < WAYS && hashes[way] != hash)
        way++;
    return way < WAYS;
}
