#include "store/db.h"

#include "base/clock.h"
#include "base/encoding.h"

#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define STATEMENTS_MAX 128
#define LOCK_WAIT_MS (20 * SECOND_MS)
#define LOCK_POLL_US 250

struct db {
    sqlite3 *handle;
    int64_t waiting_since_ms;
    size_t prepared_count;
    struct prepared {
        const char *sql;
        sqlite3_stmt *statement;
    } prepared[STATEMENTS_MAX];
};

DEFINE_AUTO(struct db *, db_close);

static bool fail(struct db *db, struct err *err)
{
    errno = sqlite3_system_errno(db->handle);
    if (errno && sqlite3_errcode(db->handle) == SQLITE_IOERR)
        err_errno(err, "database: %s", sqlite3_errmsg(db->handle));
    else
        err_set(err, ERR_SYSTEM, "database: %s", sqlite3_errmsg(db->handle));
    return err_as(err, ERR_SYSTEM);
}

/* SQLite's own back-off grows to 100 ms, and would starve behind a log writer that is never idle. */
static int wait_for_lock(void *context, int attempts)
{
    struct db *db = context;
    if (attempts == 0)
        db->waiting_since_ms = monotonic_ms();
    usleep(LOCK_POLL_US);
    return monotonic_ms() - db->waiting_since_ms < LOCK_WAIT_MS;
}

/* Two processes that both switch a new database to WAL get SQLITE_BUSY without the busy handler. */
static bool enter_wal_mode(struct db *db, struct err *err)
{
    int64_t deadline = monotonic_ms() + LOCK_WAIT_MS;
    while (!db_run_script(db, "PRAGMA journal_mode = WAL", err)) {
        if (sqlite3_errcode(db->handle) != SQLITE_BUSY || monotonic_ms() > deadline)
            return false;
        usleep(LOCK_POLL_US);
    }
    return true;
}

struct db *db_open(const char *path, struct err *err)
{
    AUTO(db_close) struct db *db = calloc(1, sizeof *db);
    if (!db) {
        err_no_memory(err);
        return NULL;
    }
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(path, &db->handle, flags, NULL) != SQLITE_OK) {
        fail(db, err);
        return NULL;
    }
    sqlite3_busy_handler(db->handle, wait_for_lock, db);
    if (!enter_wal_mode(db, err) || !db_run_script(db,
                                                   "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
                                                   "PRAGMA trusted_schema = OFF; PRAGMA temp_store = MEMORY;"
                                                   "PRAGMA journal_size_limit = 67108864",
                                                   err))
        return NULL;
    return TAKE(db);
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
    AUTO(db_close) struct db *db = calloc(1, sizeof *db);
    struct buf uri = BUF_ON_STACK(4 * (size_t)PATH_MAX);
    if (!db)
        err_no_memory(err);
    if (!db || !make_reading_uri(&uri, path, err))
        return NULL;
    int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(uri.ptr, &db->handle, flags, NULL) != SQLITE_OK) {
        fail(db, err);
        return NULL;
    }
    sqlite3_busy_handler(db->handle, wait_for_lock, db);
    return db_run_script(db, "PRAGMA trusted_schema = OFF", err) ? TAKE(db) : NULL;
}

void db_close(struct db *db)
{
    if (!db)
        return;
    for (size_t i = 0; i < db->prepared_count; i++)
        sqlite3_finalize(db->prepared[i].statement);
    sqlite3_close(db->handle);
    free(db);
}

bool db_has_moved(struct db *db)
{
    int moved = 0;
    sqlite3_file_control(db->handle, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved;
}

bool db_begin(struct db *db, struct err *err)
{
    if (db_has_moved(db)) /* what we wrote would go to a file that nobody will read */
        return err_set(err, ERR_SYSTEM, "database: it was removed or replaced while in use; start again");
    return db_run(db, "BEGIN IMMEDIATE", NULL, err);
}

bool db_begin_snapshot(struct db *db, struct err *err)
{
    return db_run(db, "BEGIN", NULL, err);
}

bool db_commit(struct db *db, struct err *err)
{
    return db_run(db, "COMMIT", NULL, err);
}

bool db_flush(struct db *db, struct err *err)
{
    int code = sqlite3_db_cacheflush(db->handle);
    return code == SQLITE_OK || err_set(err, ERR_SYSTEM, "database: %s", sqlite3_errstr(code));
}

void db_rollback(struct db *db)
{
    if (!sqlite3_get_autocommit(db->handle))
        sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
}

bool db_copy(struct db *db, const char *path, struct err *err)
{
    struct db copy = { 0 };
    bool ok =
        (sqlite3_open_v2(path, &copy.handle, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK || fail(&copy, err)) &&
        db_run_script(&copy, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF", err);
    if (ok) {
        sqlite3_backup *backup = sqlite3_backup_init(copy.handle, "main", db->handle, "main");
        bool is_whole = backup && sqlite3_backup_step(backup, -1) == SQLITE_DONE;
        ok = (sqlite3_backup_finish(backup) == SQLITE_OK && is_whole) || fail(&copy, err);
    }
    sqlite3_close(copy.handle);
    return ok || err_wrap(err, "write %s", path);
}

static sqlite3_stmt *prepare(struct db *db, const char *sql)
{
    for (size_t i = 0; i < db->prepared_count; i++)
        if (db->prepared[i].sql == sql)
            return db->prepared[i].statement;
    assert(db->prepared_count < STATEMENTS_MAX);
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v3(db->handle, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL) == SQLITE_OK)
        db->prepared[db->prepared_count++] = (struct prepared){ sql, statement };
    return statement;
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

struct rows db_query(struct db *db, const char *sql, const struct db_value args[])
{
    struct rows rows = { .db = db, .statement = prepare(db, sql) };
    rows.failed = !rows.statement;
    for (int i = 0; !rows.failed && args && args[i].type != DB_END; i++)
        rows.failed = bind(rows.statement, i + 1, &args[i]) != SQLITE_OK;
    return rows;
}

bool db_run(struct db *db, const char *sql, const struct db_value args[], struct err *err)
{
    AUTO(rows_close) struct rows rows = db_query(db, sql, args);
    rows_next(&rows);
    return rows_ok(&rows, err);
}

bool db_run_script(struct db *db, const char *sql, struct err *err)
{
    return sqlite3_exec(db->handle, sql, NULL, NULL, NULL) == SQLITE_OK || fail(db, err);
}

bool rows_next(struct rows *rows)
{
    if (rows->failed)
        return false;
    int code = sqlite3_step(rows->statement);
    rows->failed = code != SQLITE_ROW && code != SQLITE_DONE;
    return code == SQLITE_ROW;
}

bool rows_ok(struct rows *rows, struct err *err)
{
    return !rows->failed || fail(rows->db, err);
}

bool rows_first(struct rows *rows, struct err *err)
{
    return rows_next(rows) || (rows_ok(rows, err) && err_set(err, ERR_NOT_FOUND, "database: no such row"));
}

void rows_close_p(struct rows *rows)
{
    sqlite3_reset(rows->statement);
}

int64_t rows_int(struct rows *rows, int column)
{
    return sqlite3_column_int64(rows->statement, column);
}

struct str rows_bytes(struct rows *rows, int column)
{
    const char *bytes = sqlite3_column_blob(rows->statement, column);
    return (struct str){ bytes, (size_t)sqlite3_column_bytes(rows->statement, column) };
}
