#include "base/clock.h"
#include "base/encoding.h"
#include "store/db_driver.h"

#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK_POLL_US 250

struct sqlite {
    struct db db;
    sqlite3 *handle;
    int64_t waiting_since_ms;
    struct statements prepared;
};

static sqlite3 *handle_of(struct db *db)
{
    return ((struct sqlite *)db)->handle;
}

static bool fail(struct db *db, struct err *err)
{
    errno = sqlite3_system_errno(handle_of(db));
    if (errno && sqlite3_errcode(handle_of(db)) == SQLITE_IOERR)
        err_errno(err, "database: %s", sqlite3_errmsg(handle_of(db)));
    else
        err_set(err, ERR_SYSTEM, "database: %s", sqlite3_errmsg(handle_of(db)));
    return err_as(err, ERR_SYSTEM);
}

/* SQLite's own back-off grows to 100 ms, and would starve behind a log writer that is never idle. */
static int wait_for_lock(void *context, int attempts)
{
    struct sqlite *sqlite = context;
    if (attempts == 0)
        sqlite->waiting_since_ms = monotonic_ms();
    usleep(LOCK_POLL_US);
    return monotonic_ms() - sqlite->waiting_since_ms < DB_LOCK_WAIT_MS;
}

static struct db *open_file(const char *name, int flags, struct err *err)
{
    struct sqlite *sqlite = calloc(1, sizeof *sqlite);
    if (!sqlite) {
        err_no_memory(err);
        return NULL;
    }
    sqlite->db.driver = &sqlite_driver;
    AUTO(db_close) struct db *db = &sqlite->db;
    if (sqlite3_open_v2(name, &sqlite->handle, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK) {
        fail(db, err);
        return NULL;
    }
    sqlite3_busy_handler(sqlite->handle, wait_for_lock, sqlite);
    return TAKE(db);
}

/* Two processes that both switch a new database to WAL get SQLITE_BUSY without the busy handler. */
static bool enter_wal_mode(struct db *db, struct err *err)
{
    int64_t deadline = monotonic_ms() + DB_LOCK_WAIT_MS;
    while (!db_run_script(db, "PRAGMA journal_mode = WAL", err)) {
        if (sqlite3_errcode(handle_of(db)) != SQLITE_BUSY || monotonic_ms() > deadline)
            return false;
        usleep(LOCK_POLL_US);
    }
    return true;
}

struct db *db_open(const char *path, struct err *err)
{
    static const char settings[] = "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
                                   "PRAGMA trusted_schema = OFF; PRAGMA temp_store = MEMORY;"
                                   "PRAGMA journal_size_limit = 67108864";
    AUTO(db_close) struct db *db = open_file(path, SQLITE_OPEN_READWRITE, err);
    return db && enter_wal_mode(db, err) && db_run_script(db, settings, err) ? TAKE(db) : NULL;
}

/* A reader would make a write-ahead log and leave it behind. Without one, the file alone is the database. */
static bool make_reading_uri(struct buf *uri, const char *path, struct err *err)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return err_errno(err, "%s", path);
    if (!status.st_size)
        return err_set(err, ERR_NOT_FOUND, "%s is empty", path);
    struct buf wal = BUF_ON_STACK(PATH_MAX + sizeof "-wal");
    buf_addf(&wal, "%s-wal", path);
    buf_adds(uri, "file:");
    buf_add_percent(uri, str_from(path), "");
    buf_adds(uri, access(wal.ptr, F_OK) == 0 ? "" : "?immutable=1");
    return true;
}

struct db *db_open_to_read(const char *path, struct err *err)
{
    struct buf uri = BUF_ON_STACK(4 * (size_t)PATH_MAX);
    if (!make_reading_uri(&uri, path, err))
        return NULL;
    AUTO(db_close) struct db *db = open_file(uri.ptr, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, err);
    return db && db_run_script(db, "PRAGMA trusted_schema = OFF", err) ? TAKE(db) : NULL;
}

bool db_is_damaged(const char *path)
{
    struct err err;
    AUTO(db_close) struct db *db = open_file(path, SQLITE_OPEN_READWRITE, &err);
    if (!db)
        return false;
    AUTO(rows_close) struct rows rows = db_query(db, "PRAGMA quick_check(1)", NULL);
    if (rows_next(&rows))
        return !str_is(rows_bytes(&rows, 0), "ok");
    int code = sqlite3_errcode(handle_of(db));
    return code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
}

static void close_file(struct db *db)
{
    struct sqlite *sqlite = (struct sqlite *)db;
    for (size_t i = 0; i < sqlite->prepared.count; i++)
        sqlite3_finalize(sqlite->prepared.items[i].handle);
    sqlite3_close(sqlite->handle);
    free(sqlite->prepared.items);
    free(sqlite);
}

static bool has_moved(struct db *db)
{
    int moved = 0;
    sqlite3_file_control(handle_of(db), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved;
}

bool db_copy(struct db *db, const char *path, struct err *err)
{
    assert(db_is_sqlite(db));
    AUTO(db_close) struct db *copy = open_file(path, SQLITE_OPEN_READWRITE, err);
    bool ok = copy && db_run_script(copy, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF", err);
    if (ok) {
        sqlite3_backup *backup = sqlite3_backup_init(handle_of(copy), "main", handle_of(db), "main");
        bool is_whole = backup && sqlite3_backup_step(backup, -1) == SQLITE_DONE;
        ok = (sqlite3_backup_finish(backup) == SQLITE_OK && is_whole) || fail(copy, err);
    }
    return ok || err_wrap(err, "write %s", path);
}

static sqlite3_stmt *prepare(struct sqlite *sqlite, const char *sql)
{
    struct statement *known = statements_find(&sqlite->prepared, sql);
    if (!known && !(known = statements_add(&sqlite->prepared, sql)))
        return NULL;
    sqlite3_stmt *statement = known->handle;
    if (!statement)
        sqlite3_prepare_v3(sqlite->handle, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL);
    return known->handle = statement;
}

static int bind(sqlite3_stmt *statement, int position, const struct db_value *value)
{
    const char *bytes = value->bytes.ptr ? value->bytes.ptr : ""; /* a null pointer would bind NULL */
    if (value->type == DB_INT)
        return sqlite3_bind_int64(statement, position, value->number);
    if (value->type == DB_TEXT)
        return sqlite3_bind_text64(statement, position, bytes, value->bytes.len, SQLITE_STATIC, SQLITE_UTF8);
    return sqlite3_bind_blob64(statement, position, bytes, value->bytes.len, SQLITE_STATIC);
}

static struct rows query(struct db *db, const char *sql, const struct db_value args[])
{
    struct rows rows = { .db = db, .cursor = prepare((struct sqlite *)db, sql) };
    rows.failed = !rows.cursor;
    for (int i = 0; !rows.failed && args && args[i].type != DB_END; i++)
        rows.failed = bind(rows.cursor, i + 1, &args[i]) != SQLITE_OK;
    return rows;
}

static bool next(struct rows *rows)
{
    int code = sqlite3_step(rows->cursor);
    rows->failed = code != SQLITE_ROW && code != SQLITE_DONE;
    return code == SQLITE_ROW;
}

static void close_rows(struct rows *rows)
{
    sqlite3_reset(rows->cursor);
}

static int64_t get_int(struct rows *rows, int column)
{
    return sqlite3_column_int64(rows->cursor, column);
}

static struct str get_bytes(struct rows *rows, int column)
{
    const char *bytes = sqlite3_column_blob(rows->cursor, column);
    return (struct str){ bytes, (size_t)sqlite3_column_bytes(rows->cursor, column) };
}

static bool run(struct db *db, const char *sql, const struct db_value args[])
{
    AUTO(rows_close) struct rows rows = query(db, sql, args);
    rows_next(&rows);
    return !rows.failed;
}

static bool run_script(struct db *db, const char *sql)
{
    return sqlite3_exec(handle_of(db), sql, NULL, NULL, NULL) == SQLITE_OK;
}

static bool begin(struct db *db)
{
    return run(db, "BEGIN IMMEDIATE", NULL);
}

static bool begin_snapshot(struct db *db)
{
    return run(db, "BEGIN", NULL);
}

static bool commit(struct db *db)
{
    return run(db, "COMMIT", NULL);
}

static bool flush(struct db *db, struct err *err)
{
    int code = sqlite3_db_cacheflush(handle_of(db));
    return code == SQLITE_OK || err_set(err, ERR_SYSTEM, "database: %s", sqlite3_errstr(code));
}

static void rollback(struct db *db)
{
    if (!sqlite3_get_autocommit(handle_of(db)))
        run_script(db, "ROLLBACK");
}

static bool get_version(struct db *db, int64_t *out)
{
    AUTO(rows_close) struct rows rows = query(db, "PRAGMA user_version", NULL);
    *out = rows_next(&rows) ? get_int(&rows, 0) : 0;
    return !rows.failed;
}

static bool set_version(struct db *db, int64_t version)
{
    struct buf stamp = BUF_ON_STACK(64);
    buf_adds(&stamp, "PRAGMA user_version = ");
    buf_add_int(&stamp, version);
    return run_script(db, stamp.ptr);
}

const struct db_driver sqlite_driver = {
    .close = close_file,
    .fail = fail,
    .has_moved = has_moved,
    .begin = begin,
    .begin_snapshot = begin_snapshot,
    .commit = commit,
    .flush = flush,
    .rollback = rollback,
    .get_version = get_version,
    .set_version = set_version,
    .run = run,
    .run_script = run_script,
    .query = query,
    .scan = query,
    .next = next,
    .close_rows = close_rows,
    .get_int = get_int,
    .get_bytes = get_bytes,
};
