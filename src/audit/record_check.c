#include "audit/record_check.h"

#include "base/map.h"
#include "base/thread.h"
#include "store/records.h"

#include <stdlib.h>

#define WAYS 8 /* a cache line */
#define BUCKETS_MAX ((size_t)1 << 18)

/* The keyed hashes of digests that were found, the most recently used first. */
struct bucket {
    uint64_t hashes[WAYS];
};

struct record_check {
    struct store *store;
    struct db *db;
    struct bucket *buckets;
    size_t bucket_count;

    pthread_t hasher;
    bool is_running, all_intact;
    atomic_bool stopping;
    struct err failure;
};

static bool hash_records(struct record_check *check, struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(check->store, err);
    if (!loan.db)
        return false;
    AUTO(rows_close) struct rows rows = records_select_all(loan.db);
    for (struct str digest, body; !check->stopping && records_next(&rows, &digest, &body);)
        if (!records_check_body(digest, body, err))
            return false;
    return rows_ok(&rows, err);
}

static void *run_hasher(void *argument)
{
    struct record_check *check = argument;
    check->all_intact = hash_records(check, &check->failure);
    return NULL;
}

struct record_check *record_check_start(struct store *store, struct db *db, uint64_t log_size,
                                        struct err *err)
{
    AUTO(record_check_free) struct record_check *check = calloc(1, sizeof *check);
    size_t bucket_count = MIN(log_size / WAYS + 1, BUCKETS_MAX);
    if (!check || !(check->buckets = calloc(bucket_count, sizeof *check->buckets))) {
        err_no_memory(err);
        return NULL;
    }
    check->store = store;
    check->db = db;
    check->bucket_count = bucket_count;
    check->is_running = thread_start(&check->hasher, "records", run_hasher, check, err);
    return check->is_running ? TAKE(check) : NULL;
}

static void await_hasher(struct record_check *check)
{
    if (check->is_running)
        pthread_join(check->hasher, NULL);
    check->is_running = false;
}

void record_check_free(struct record_check *check)
{
    if (!check)
        return;
    check->stopping = true;
    await_hasher(check);
    free(check->buckets);
    free(check);
}

bool record_check_named(struct record_check *check, struct str digest_hex, struct err *err)
{
    if (!digest_hex.len)
        return true;
    uint64_t hash = map_hash(digest_hex), *hashes = check->buckets[hash % check->bucket_count].hashes;
    size_t way = 0;
    while (way < WAYS - 1 && hashes[way] != hash)
        way++;
    if (hashes[way] != hash && !records_check_stored(check->db, digest_hex, err))
        return false;
    memmove(hashes + 1, hashes, way * sizeof *hashes);
    hashes[0] = hash;
    return true;
}

bool record_check_finish(struct record_check *check, struct err *err)
{
    await_hasher(check);
    if (!check->all_intact)
        *err = check->failure;
    return check->all_intact;
}
