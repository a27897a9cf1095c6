/* The data folder and its databases, which any number of threads and processes may share. */
#pragma once

#include "store/db.h"

#include <stdatomic.h>

struct store;

enum store_mode {
    STORE_CREATE,
    STORE_EXISTING,    /* a folder without a database is ERR_NOT_FOUND */
    STORE_TO_RELOCATE, /* the same, and it may be on its way to PostgreSQL */
};

MUST_CHECK struct store *store_open(const char *dir, enum store_mode, struct err *);
/* With a URL, the databases are in PostgreSQL, and the folder holds only what is this machine's. */
MUST_CHECK struct store *store_open_at(const char *dir, const char *url, enum store_mode, struct err *);
void store_free(struct store *);
DEFINE_AUTO(struct store *, store_free);

/* A connection to either database that changes nothing, not even by opening. ERR_NOT_FOUND if it is not
 * there. */
MUST_CHECK struct db *store_peek(const char *dir, const char *url, struct err *);
MUST_CHECK struct db *store_peek_mirror(const char *dir, const char *url, struct err *);

/* Whether gates on other machines may be using it. */
bool store_is_shared(const struct store *);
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
 * STORE_EXISTING, a folder that has none is ERR_NOT_FOUND. Only an import, of which there is one at a time,
 * may go on to take a loan of the main database. */
struct loan store_borrow_mirror(struct store *, enum store_mode, struct err *);
/* So has the rollup. A thread that holds this loan may take one of the main database too, never the reverse.
 */
struct loan store_borrow_rollup(struct store *, enum store_mode, struct err *);
/* For after a failure, with its loans returned. Says whether it was damaged, and is now gone. */
bool store_discard_damaged_rollup(struct store *);

/* For work that spans transactions: waits until no other process on the store has a turn of that name.
 * `AUTO(turn_end) struct turn turn = TURN_NONE;` */
struct turn {
    int lock;
    struct db *db;
};
#define TURN_NONE ((struct turn){ .lock = -1 })
MUST_CHECK bool store_take_turn(struct store *, const char *name, struct turn *, struct err *);
void turn_end_p(struct turn *);

/* See news.h. These numbers are stored. */
enum news {
    NO_NEWS,
    NEWS_OF_SANDBOXES,
    NEWS_OF_PACKAGES,
    NEWS_OF_POLICY,
    NEWS_COUNT,
};

/* Numbers that all processes on the folder see at once. They are hints: a crash can lose a change. */
struct counters {
    _Atomic int64_t sandbox_generation; /* moves after a sandbox was made, changed or closed */
    _Atomic int64_t cache_generation;   /* moves when what is in memory must be read again */
    _Atomic int64_t cache_bytes;
    _Atomic int64_t policy_generation;  /* moves after a command changed an order or an allowlist */
    _Atomic int64_t sockets_generation; /* the sandbox_generation that the Unix sockets have caught up with */
    _Atomic int64_t editions[NEWS_COUNT]; /* of a shared store's news, as last heard */
};
struct counters *store_counters(struct store *);
/* Of a folder that is not open; 0 if it has none. */
int64_t store_peek_cache_bytes(const char *dir);
