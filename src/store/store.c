#include "store/store.h"

#include "base/fs.h"
#include "base/thread.h"
#include "store/advisory_rows.h"
#include "store/rollup_rows.h"
#include "store/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#define CONNECTIONS_MAX 16
#define COUNTERS_FILE_SIZE 256

_Static_assert(sizeof(struct counters) <= COUNTERS_FILE_SIZE, "the counters must fit their file");

/* The connections to one database. */
struct pool {
    const char *path;
    pthread_mutex_t mutex;
    pthread_cond_t returned;
    struct db *idle[CONNECTIONS_MAX];
    size_t idle_count, lent_count;
};

struct store {
    struct arena *arena;
    const char *dir;
    struct counters *counters;
    struct pool main, mirror, rollup;
};

static bool map_counters(struct store *store, struct err *err)
{
    const char *path = path_join(store->arena, store->dir, "counters", err);
    if (!path)
        return false;
    AUTO(fd_close) int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    /* Its block is claimed now, since a write to a mapping has no way to report a full disk. */
    if (fd < 0 || (errno = posix_fallocate(fd, 0, COUNTERS_FILE_SIZE)) != 0)
        return err_errno(err, "%s", path);
    void *counters = mmap(NULL, COUNTERS_FILE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (counters == MAP_FAILED)
        return err_errno(err, "map %s", path);
    store->counters = counters;
    return true;
}

static bool migrate(struct store *store, struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(store, err);
    return (loan.db && schema_migrate(loan.db, err)) || err_wrap(err, "%s", store->main.path);
}

static bool prepare_folder(struct store *store, const char *dir, enum store_mode mode, struct err *err)
{
    store->dir = arena_cstr(store->arena, str_from(dir), err);
    store->main.path = path_join(store->arena, dir, "sandgate.db", err);
    store->mirror.path = path_join(store->arena, dir, "advisories.db", err);
    store->rollup.path = path_join(store->arena, dir, "rollup.db", err);
    if (!store->dir || !store->main.path || !store->mirror.path || !store->rollup.path)
        return false;
    if (!fs_exists(store->main.path)) {
        bool created;
        if (mode == STORE_EXISTING)
            return err_set(err, ERR_NOT_FOUND, "%s holds no Sandgate data; is --data right?", dir);
        /* SQLite would make the file readable by all, and gives its WAL the same mode. */
        if (!fs_make_dirs(dir, 0700, err) || !fs_create(store->main.path, STR_NONE, 0600, &created, err))
            return err_as(err, ERR_SYSTEM);
    }
    return map_counters(store, err) && migrate(store, err);
}

struct store *store_open(const char *dir, enum store_mode mode, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(64 * KIB, err);
    AUTO(store_free) struct store *store = arena ? ARENA_NEW(arena, struct store, 1, err) : NULL;
    if (!store)
        return NULL;
    *store = (struct store){
        .arena = TAKE(arena),
        .main = { .mutex = PTHREAD_MUTEX_INITIALIZER, .returned = PTHREAD_COND_INITIALIZER },
        .mirror = { .mutex = PTHREAD_MUTEX_INITIALIZER, .returned = PTHREAD_COND_INITIALIZER },
        .rollup = { .mutex = PTHREAD_MUTEX_INITIALIZER, .returned = PTHREAD_COND_INITIALIZER },
    };
    return prepare_folder(store, dir, mode, err) ? TAKE(store) : NULL;
}

static void close_idle(struct pool *pool)
{
    while (pool->idle_count)
        db_close(pool->idle[--pool->idle_count]);
}

void store_free(struct store *store)
{
    if (!store)
        return;
    close_idle(&store->main);
    close_idle(&store->mirror);
    close_idle(&store->rollup);
    if (store->counters)
        munmap(store->counters, COUNTERS_FILE_SIZE);
    arena_free(store->arena);
}

const char *store_dir(const struct store *store)
{
    return store->dir;
}

struct counters *store_counters(struct store *store)
{
    return store->counters;
}

int64_t store_peek_cache_bytes(const char *dir)
{
    AUTO(fd_close) int fd = open(fs_path(dir, "counters").text, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    int64_t bytes;
    struct err none;
    return fd >= 0 && fd_read_at(fd, offsetof(struct counters, cache_bytes), &bytes, sizeof bytes, &none)
               ? MAX(bytes, 0)
               : 0;
}

static struct loan borrow(struct pool *pool, struct err *err)
{
    LOCK(&pool->mutex);
    while (pool->lent_count == CONNECTIONS_MAX)
        pthread_cond_wait(&pool->returned, &pool->mutex);
    struct db *db = pool->idle_count ? pool->idle[--pool->idle_count] : db_open(pool->path, err);
    pool->lent_count += db != NULL;
    return (struct loan){ pool, db };
}

struct loan store_borrow(struct store *store, struct err *err)
{
    return borrow(&store->main, err);
}

/* A side database may be deleted and made anew under a running gate. */
static void forget_if_moved(struct pool *pool)
{
    LOCK(&pool->mutex);
    while (pool->idle_count && db_has_moved(pool->idle[pool->idle_count - 1]))
        db_close(pool->idle[--pool->idle_count]);
}

static bool find_side(const char *path, enum store_mode mode, struct err *err)
{
    bool created;
    if (access(path, F_OK) == 0)
        return true;
    if (errno != ENOENT || mode == STORE_EXISTING)
        return err_errno(err, "%s", path);
    return fs_create(path, STR_NONE, 0600, &created, err);
}

static struct loan borrow_side(struct pool *pool, enum store_mode mode,
                               bool (*prepare)(struct db *, struct err *), struct err *err)
{
    if (!find_side(pool->path, mode, err))
        return (struct loan){ 0 };
    forget_if_moved(pool);
    struct loan loan = borrow(pool, err);
    if (!loan.db || !prepare(loan.db, err)) {
        store_return_p(&loan);
        err_wrap(err, "%s", pool->path);
        err_as(err, ERR_SYSTEM);
    }
    return loan;
}

struct loan store_borrow_mirror(struct store *store, enum store_mode mode, struct err *err)
{
    return borrow_side(&store->mirror, mode, advisory_rows_migrate, err);
}

struct loan store_borrow_rollup(struct store *store, enum store_mode mode, struct err *err)
{
    return borrow_side(&store->rollup, mode, rollup_rows_migrate, err);
}

void store_return_p(struct loan *loan)
{
    if (!loan->db)
        return;
    db_rollback(loan->db);
    struct pool *pool = loan->pool;
    LOCK(&pool->mutex);
    pool->idle[pool->idle_count++] = TAKE(loan->db);
    pool->lent_count--;
    pthread_cond_signal(&pool->returned);
}
