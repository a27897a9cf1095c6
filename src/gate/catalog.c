#include "gate/catalog.h"

#include <stdlib.h>

struct catalog {
    pthread_mutex_t mutex;
    struct map by_key;
    TAILQ_HEAD(, package) recency; /* used longest ago first */
    size_t used, budget;
};

struct catalog *catalog_new(size_t budget, struct err *err)
{
    struct catalog *catalog = malloc(sizeof *catalog);
    if (!catalog) {
        err_no_memory(err);
        return NULL;
    }
    *catalog = (struct catalog){
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .recency = TAILQ_HEAD_INITIALIZER(catalog->recency),
        .budget = budget,
    };
    return catalog;
}

static void drop(struct catalog *catalog, struct package *package)
{
    map_remove(&catalog->by_key, sha256_bytes(&package->key));
    TAILQ_REMOVE(&catalog->recency, package, recency);
    catalog->used -= package->charged;
    package_release(package);
}

void catalog_free(struct catalog *catalog)
{
    if (!catalog)
        return;
    while (!TAILQ_EMPTY(&catalog->recency))
        drop(catalog, TAILQ_FIRST(&catalog->recency));
    map_clear(&catalog->by_key);
    free(catalog);
}

struct package *catalog_get(struct catalog *catalog, const struct sha256 *key, int64_t generation)
{
    LOCK(&catalog->mutex);
    struct package *package = map_get(&catalog->by_key, sha256_bytes(key));
    if (!package)
        return NULL;
    if (package->generation < generation) {
        drop(catalog, package);
        return NULL;
    }
    TAILQ_REMOVE(&catalog->recency, package, recency);
    TAILQ_INSERT_TAIL(&catalog->recency, package, recency);
    return package_hold(package);
}

/* The package itself stays even if it alone is over the budget: its files are about to be asked for. */
static void charge(struct catalog *catalog, struct package *package)
{
    catalog->used -= package->charged;
    package->charged = package->own_bytes + package->rendered_bytes;
    catalog->used += package->charged;
    for (struct package *oldest = TAILQ_FIRST(&catalog->recency), *next;
         oldest && catalog->used > catalog->budget; oldest = next) {
        next = TAILQ_NEXT(oldest, recency);
        if (oldest != package)
            drop(catalog, oldest);
    }
}

static bool insert(struct catalog *catalog, struct package *package, bool only_if_newer, struct err *err)
{
    LOCK(&catalog->mutex);
    struct package *previous = map_get(&catalog->by_key, sha256_bytes(&package->key));
    if (previous && only_if_newer && previous->generation == package->generation &&
        previous->checked_ms >= package->checked_ms)
        return true;
    if (previous)
        drop(catalog, previous);
    if (!map_put(&catalog->by_key, sha256_bytes(&package->key), package, err))
        return false;
    TAILQ_INSERT_TAIL(&catalog->recency, package, recency);
    charge(catalog, package_hold(package));
    return true;
}

bool catalog_put(struct catalog *catalog, struct package *package, struct err *err)
{
    return insert(catalog, package, false, err);
}

bool catalog_offer(struct catalog *catalog, struct package *package, struct err *err)
{
    return insert(catalog, package, true, err);
}

void catalog_forget(struct catalog *catalog, const struct sha256 *key)
{
    LOCK(&catalog->mutex);
    struct package *package = map_get(&catalog->by_key, sha256_bytes(key));
    if (package)
        drop(catalog, package);
}

void catalog_reweigh(struct catalog *catalog, struct package *package)
{
    LOCK(&catalog->mutex);
    if (map_get(&catalog->by_key, sha256_bytes(&package->key)) == package)
        charge(catalog, package);
}
