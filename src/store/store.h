/* The data folder, which any number of threads and processes may share. */
#pragma once

#include "store/db.h"

#include <stdatomic.h>

struct store;

enum store_mode {
    STORE_CREATE,
    STORE_EXISTING, /* a folder without a database is ERR_NOT_FOUND */
};

MUST_CHECK struct store *store_open(const char *dir, enum store_mode, struct err *);
void store_free(struct store *);
DEFINE_AUTO(struct store *, store_free);

const char *store_dir(const struct store *);

/* A connection on loan: `AUTO(store_return) struct loan loan = store_borrow(store, err)`, whose `db` is null
 * on failure. A thread holds one at a time, briefly. Returning it rolls back what was not committed. */
struct loan {
    struct pool *pool;
    struct db *db;
};
struct loan store_borrow(struct store *, struct err *);
void store_return_p(struct loan *);

/* The advisories have a database of their own, so that a long import never holds the log's write lock. With
 * STORE_EXISTING, a folder that has none is ERR_NOT_FOUND. */
struct loan store_borrow_mirror(struct store *, enum store_mode, struct err *);
/* So has the rollup. A thread that holds this loan may take one of the main database too, never the reverse.
 */
struct loan store_borrow_rollup(struct store *, enum store_mode, struct err *);

/* Numbers that all processes on the folder see at once. They are hints: a crash can lose a change. */
struct counters {
    _Atomic int64_t sandbox_generation; /* moves after a sandbox was made, changed or closed */
    _Atomic int64_t cache_generation;   /* moves when what is in memory must be read again */
    _Atomic int64_t cache_bytes;
    _Atomic int64_t policy_generation;  /* moves after a command changed an order or an allowlist */
    _Atomic int64_t sockets_generation; /* the sandbox_generation that the Unix sockets have caught up with */
};
struct counters *store_counters(struct store *);
/* Of a folder that is not open; 0 if it has none. */
int64_t store_peek_cache_bytes(const char *dir);
