#include "store/parts.h"

#include "base/fs.h"
#include "store/advisory_rows.h"
#include "store/relocation.h"
#include "store/rollup_rows.h"
#include "store/schema.h"
#include "store/shared_files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#define SIGNPOST_FILE "in-postgresql"
#define ROLLUP_FILE "rollup.db"
#define COUNTERS_FILE_SIZE 256

_Static_assert(sizeof(struct counters) <= COUNTERS_FILE_SIZE, "the counters must fit their file");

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

static bool check_has_tables(struct pool *pool, struct err *err)
{
    AUTO(store_return) struct loan loan = pool_borrow(pool, err);
    int64_t version = 0;
    if (!loan.db || !db_get_version(loan.db, &version, err))
        return err_wrap(err, "%s", pool_name(pool));
    return version ||
           err_set(err, ERR_NOT_FOUND, "%s holds no Sandgate data; is `store` right?", pool_name(pool));
}

static bool find_in_postgres(struct store *store, enum store_mode mode, struct err *err)
{
    return relocation_check_left(store->main.path, err) &&
           (mode == STORE_CREATE || check_has_tables(&store->main, err)) &&
           (fs_make_dirs(store->dir, 0700, err) || err_as(err, ERR_SYSTEM));
}

static bool find_in_folder(struct store *store, enum store_mode mode, struct err *err)
{
    bool created;
    if (fs_exists(store->main.path))
        return true;
    if (fs_exists(fs_path(store->dir, SIGNPOST_FILE).text))
        return err_set(err, ERR_INVALID, "the data of %s is in PostgreSQL; set `store`", store->dir);
    if (mode != STORE_CREATE)
        return err_set(err, ERR_NOT_FOUND, "%s holds no Sandgate data; is --data right?", store->dir);
    /* SQLite would make the file readable by all, and gives its WAL the same mode. */
    return (fs_make_dirs(store->dir, 0700, err) &&
            fs_create(store->main.path, STR_NONE, 0600, &created, err)) ||
           err_as(err, ERR_SYSTEM);
}

/* A command that was not given `store` would otherwise start a second log here, and seem to succeed. */
static bool leave_signpost(const struct store *store, struct err *err)
{
    struct fs_path path = fs_path(store->dir, SIGNPOST_FILE);
    bool created;
    return fs_exists(path.text) || fs_create(path.text, STR_NONE, 0600, &created, err);
}

static bool bring_up_to_date(struct store *store, enum store_mode mode, struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(store, err);
    if (!loan.db || !schema_migrate(loan.db, err))
        return err_wrap(err, "%s", pool_name(&store->main));
    return store_is_shared(store)
               ? shared_files_fetch(store, loan.db, err) && leave_signpost(store, err)
               : mode == STORE_TO_RELOCATE || relocation_check_at_home(loan.db, store->dir, err);
}

static bool start_pool(struct store *store, struct pool *pool, const char *file, struct db_part part,
                       size_t shared_size, struct err *err)
{
    part.sentry = news_sentry(store);
    *pool = (struct pool){ .path = path_join(store->arena, store->dir, file, err),
                           .url = store->url,
                           .part = part,
                           .size = store->url ? shared_size : POOL_SIZE_MAX,
                           .mutex = PTHREAD_MUTEX_INITIALIZER,
                           .returned = PTHREAD_COND_INITIALIZER };
    return pool->path;
}

/* With the ear's, that makes 16 connections to PostgreSQL, whose default is 100 in all. */
static bool start_pools(struct store *store, struct err *err)
{
    return start_pool(store, &store->main, MAIN_FILE, MAIN_PART, 10, err) &&
           start_pool(store, &store->mirror.pool, MIRROR_FILE, MIRROR_PART, 3, err) &&
           start_pool(store, &store->rollup.pool, ROLLUP_FILE, ROLLUP_PART, 2, err);
}

struct store *store_open_at(const char *dir, const char *url, enum store_mode mode, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(64 * KIB, err);
    AUTO(store_free) struct store *store = arena ? ARENA_NEW(arena, struct store, 1, err) : NULL;
    if (!store)
        return NULL;
    *store = (struct store){ .arena = TAKE(arena),
                             .ear = { .mutex = PTHREAD_MUTEX_INITIALIZER, .heard_ms = INT64_MIN } };
    bool ok = (store->dir = arena_cstr(store->arena, str_from(dir), err)) &&
              (!url || (store->url = arena_cstr(store->arena, str_from(url), err))) &&
              start_pools(store, err) && (url ? find_in_postgres : find_in_folder)(store, mode, err) &&
              map_counters(store, err) && bring_up_to_date(store, mode, err);
    return ok ? TAKE(store) : NULL;
}

struct store *store_open(const char *dir, enum store_mode mode, struct err *err)
{
    return store_open_at(dir, NULL, mode, err);
}

void store_free(struct store *store)
{
    if (!store)
        return;
    pool_close(&store->main);
    pool_close(&store->mirror.pool);
    pool_close(&store->rollup.pool);
    db_close(store->ear.db);
    if (store->counters)
        munmap(store->counters, COUNTERS_FILE_SIZE);
    arena_free(store->arena);
}

bool store_is_shared(const struct store *store)
{
    return store->url;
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

static struct db *peek(const char *dir, const char *url, const char *file, struct db_part part,
                       struct err *err)
{
    if (!url)
        return db_open_to_read(fs_path(dir, file).text, err);
    AUTO(db_close) struct db *db = db_connect(url, part, err);
    int64_t version = 0;
    return db && db_get_version(db, &version, err) && (version || err_set(err, ERR_NOT_FOUND, "it is empty"))
               ? TAKE(db)
               : NULL;
}

struct db *store_peek(const char *dir, const char *url, struct err *err)
{
    AUTO(db_close) struct db *db = NULL;
    return (!url || relocation_check_left(fs_path(dir, MAIN_FILE).text, err)) &&
                   (db = peek(dir, url, MAIN_FILE, MAIN_PART, err)) && schema_check(db, err) &&
                   (url || relocation_check_at_home(db, dir, err))
               ? TAKE(db)
               : NULL;
}

struct db *store_peek_mirror(const char *dir, const char *url, struct err *err)
{
    return peek(dir, url, MIRROR_FILE, MIRROR_PART, err);
}

struct loan store_borrow(struct store *store, struct err *err)
{
    return pool_borrow(&store->main, err);
}

/* One in the folder may be deleted and made anew under a running gate. */
static bool find_side(struct pool *pool, enum store_mode mode, struct err *err)
{
    bool created;
    if (pool->url)
        return mode == STORE_CREATE || check_has_tables(pool, err);
    pool_forget_moved(pool);
    if (access(pool->path, F_OK) == 0)
        return true;
    if (errno != ENOENT || mode != STORE_CREATE)
        return err_errno(err, "%s", pool->path);
    return fs_create(pool->path, STR_NONE, 0600, &created, err);
}

static struct loan borrow_side(struct side *side, enum store_mode mode,
                               bool (*migrate)(struct db *, struct err *), struct err *err)
{
    struct pool *pool = &side->pool;
    if (side->is_there_for_good)
        return pool_borrow(pool, err);
    if (!find_side(pool, mode, err))
        return (struct loan){ 0 };
    struct loan loan = pool_borrow(pool, err);
    if (!loan.db || !migrate(loan.db, err)) {
        store_return_p(&loan);
        err_wrap(err, "%s", pool_name(pool));
        err_as(err, ERR_SYSTEM);
    }
    side->is_there_for_good = loan.db && pool->url;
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

/* A gate that has the old one open would otherwise share its index of the write-ahead log with the new. */
bool store_discard_damaged_rollup(struct store *store)
{
    if (store_is_shared(store) || !db_is_damaged(store->rollup.pool.path))
        return false;
    unlink(fs_path(store->dir, ROLLUP_FILE "-shm").text);
    unlink(fs_path(store->dir, ROLLUP_FILE "-wal").text);
    return unlink(store->rollup.pool.path) == 0;
}

bool store_take_turn(struct store *store, const char *name, struct turn *turn, struct err *err)
{
    struct db_part part = { name, .stall_ms = MINUTE_MS, .sentry = news_sentry(store) };
    if (store_is_shared(store))
        return (turn->db = db_connect(store->url, part, err)) && db_begin(turn->db, err);
    struct str path;
    bool created;
    AUTO(arena_free) struct arena *arena = arena_new(64 * KIB, err);
    return arena && arena_printf(arena, &path, err, "%s/%s.lock", store->dir, name) &&
           (fs_exists(path.ptr) || fs_create(path.ptr, STR_NONE, 0600, &created, err)) &&
           fs_lock(path.ptr, &turn->lock, err);
}

void turn_end_p(struct turn *turn)
{
    db_close(TAKE(turn->db));
    fd_close_p(&turn->lock);
}
