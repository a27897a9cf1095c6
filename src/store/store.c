#include "store/store.h"

#include "base/fs.h"
#include "base/thread.h"
#include "store/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

#define CONNECTIONS_MAX 16
#define COUNTERS_FILE_SIZE 256

_Static_assert(sizeof(struct counters) <= COUNTERS_FILE_SIZE, "the counters must fit their file");

struct store {
    struct arena *arena;
    const char *dir, *db_path;
    struct counters *counters;

    pthread_mutex_t mutex;
    pthread_cond_t returned;
    struct db *idle[CONNECTIONS_MAX];
    size_t idle_count, lent_count;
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
    return (loan.db && schema_migrate(loan.db, err)) || err_wrap(err, "%s", store->db_path);
}

static bool prepare_folder(struct store *store, const char *dir, enum store_mode mode, struct err *err)
{
    store->dir = arena_cstr(store->arena, str_from(dir), err);
    store->db_path = path_join(store->arena, dir, "sandgate.db", err);
    if (!store->dir || !store->db_path)
        return false;
    if (!fs_exists(store->db_path)) {
        bool created;
        if (mode == STORE_EXISTING)
            return err_set(err, ERR_NOT_FOUND, "%s holds no Sandgate data; is --data right?", dir);
        /* SQLite would make the file readable by all, and gives its WAL the same mode. */
        if (!fs_make_dirs(dir, 0700, err) || !fs_create(store->db_path, STR_NONE, 0600, &created, err))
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
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .returned = PTHREAD_COND_INITIALIZER,
    };
    return prepare_folder(store, dir, mode, err) ? TAKE(store) : NULL;
}

void store_free(struct store *store)
{
    if (!store)
        return;
    for (size_t i = 0; i < store->idle_count; i++)
        db_close(store->idle[i]);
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

struct loan store_borrow(struct store *store, struct err *err)
{
    LOCK(&store->mutex);
    while (store->lent_count == CONNECTIONS_MAX)
        pthread_cond_wait(&store->returned, &store->mutex);
    struct db *db = store->idle_count ? store->idle[--store->idle_count] : db_open(store->db_path, err);
    store->lent_count += db != NULL;
    return (struct loan){ store, db };
}

void store_return_p(struct loan *loan)
{
    if (!loan->db)
        return;
    db_rollback(loan->db);
    struct store *store = loan->store;
    LOCK(&store->mutex);
    store->idle[store->idle_count++] = TAKE(loan->db);
    store->lent_count--;
    pthread_cond_signal(&store->returned);
}
