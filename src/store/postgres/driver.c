/* PostgreSQL as the store's database. An advisory lock stands in for SQLite's one write lock, so the code
 * above needs no other way of thinking. */
#include "base/clock.h"
#include "store/pg_dialect.h"
#include "store/postgres/link.h"
#include "store/postgres/url.h"

#include <stdio.h>
#include <stdlib.h>

#define PATIENCE_MS (DB_LOCK_WAIT_MS + 10 * SECOND_MS)
#define LONG_PATIENCE_MS HOUR_MS /* for migrations, and scans that must sort first */
#define UNANSWERED_MAX 1000
#define FETCH_ROWS "500"
#define LOCK_KEY "hashtext(current_schema()), hashtext(?1)"

struct postgres {
    struct db db;
    struct pg_link link;
    struct db_part part;
    enum {
        IDLE,
        WRITING,
        READING,
        SCANNING, /* in a transaction that only keeps cursors open */
    } state;
    int64_t transaction, cursors_made, cursors_open;
};

struct cursor {
    PGresult *result;
    int row;
    int *lengths;  /* of this row's columns, once they have been unescaped in place; else -1 */
    char name[32]; /* of a scan */
    int64_t transaction;
};

static struct postgres *postgres_of(struct db *db)
{
    return (struct postgres *)db;
}

static bool fail(struct db *db, struct err *err)
{
    *err = postgres_of(db)->link.failure;
    return false;
}

/* A transaction whose connection is lost must not go on in a new one. */
static bool is_ready(struct postgres *pg)
{
    return pg->state == IDLE ? pg_link_ensure(&pg->link) : pg->link.connection != NULL;
}

static bool start(struct postgres *pg, const char *sql)
{
    if (pg->state != IDLE)
        return pg_link_fail(&pg->link, "a transaction is open already");
    pg->transaction++;
    pg->cursors_open = 0;
    return pg_link_ensure(&pg->link) && pg_link_send(&pg->link, sql, NULL);
}

/* The server ends a writer that stalls, so that a frozen gate cannot stop the others for long. */
static bool start_writing(struct postgres *pg, int64_t lock_wait_ms, const char *locking, PGresult **result)
{
    return start(pg, "BEGIN") &&
           pg_link_send(&pg->link,
                        "SELECT set_config('lock_timeout', ?1::text, true),"
                        " set_config('idle_in_transaction_session_timeout', ?2::text, true)",
                        DB_ARGS(INT_ARG(lock_wait_ms), INT_ARG(pg->part.stall_ms))) &&
           pg_link_send(&pg->link, locking, DB_ARGS(TEXT_ARG(str_from(pg->part.name)))) &&
           pg_link_settle(&pg->link, pg->part.patience_ms, result);
}

/* But its timer runs only between pipelines. A writer that froze while it sent one, or read a long answer, is
 * ended by whoever wants the lock. */
static bool end_stalled_writer(struct postgres *pg)
{
    return !pg->part.stall_ms ||
           (pg_link_ensure(&pg->link) &&
            pg_link_send(&pg->link,
                         "SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)"
                         " WHERE locktype = 'advisory' AND granted AND datname = current_database()"
                         " AND (classid::int, objid::int) = (" LOCK_KEY ") AND wait_event_type = 'Client'"
                         " AND state_change < clock_timestamp() - ?2 * interval '1 ms'",
                         DB_ARGS(TEXT_ARG(str_from(pg->part.name)), INT_ARG(pg->part.stall_ms / 2))) &&
            pg_link_settle(&pg->link, pg->part.patience_ms, NULL));
}

static bool begin(struct db *db)
{
    static const char locking[] = "SELECT pg_advisory_xact_lock(" LOCK_KEY ")";
    struct postgres *pg = postgres_of(db);
    int64_t first_wait_ms = MIN(pg->part.stall_ms ? pg->part.stall_ms : INT64_MAX, DB_LOCK_WAIT_MS / 2);
    bool ok = start_writing(pg, first_wait_ms, locking, NULL) ||
              (pg->link.lock_timed_out && end_stalled_writer(pg) &&
               start_writing(pg, DB_LOCK_WAIT_MS - first_wait_ms, locking, NULL));
    pg->state = ok ? WRITING : pg->state;
    return ok;
}

static bool begin_snapshot(struct db *db)
{
    struct postgres *pg = postgres_of(db);
    bool ok = start(pg, "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY");
    pg->state = ok ? READING : pg->state;
    return ok;
}

static bool finish(struct postgres *pg, const char *sql)
{
    pg->state = IDLE;
    pg->transaction++;
    return pg_link_send(&pg->link, sql, NULL) && pg_link_settle(&pg->link, pg->part.patience_ms, NULL);
}

static bool begin_if_free(struct db *db, bool *has_begun)
{
    struct postgres *pg = postgres_of(db);
    AUTO(PQclear) PGresult *taken = NULL;
    if (!start_writing(pg, DB_LOCK_WAIT_MS, "SELECT 1 WHERE pg_try_advisory_xact_lock(" LOCK_KEY ")", &taken))
        return false;
    pg->state = WRITING;
    *has_begun = PQntuples(taken);
    return *has_begun || (finish(pg, "ROLLBACK") && end_stalled_writer(pg));
}

static bool commit(struct db *db)
{
    return finish(postgres_of(db), "COMMIT");
}

static bool flush(struct db *db, struct err *err)
{
    return pg_link_settle(&postgres_of(db)->link, postgres_of(db)->part.patience_ms, NULL) || fail(db, err);
}

static void rollback(struct db *db)
{
    if (postgres_of(db)->state != IDLE)
        finish(postgres_of(db), "ROLLBACK");
}

/* In a write transaction it does not wait: a failure shows at the next query, or at the commit. */
static bool run(struct db *db, const char *sql, const struct db_value args[])
{
    struct postgres *pg = postgres_of(db);
    return is_ready(pg) && pg_link_send(&pg->link, sql, args) &&
           ((pg->state == WRITING && pg->link.unanswered < UNANSWERED_MAX) ||
            pg_link_settle(&pg->link, pg->part.patience_ms, NULL));
}

static bool run_script(struct db *db, const char *sql)
{
    return is_ready(postgres_of(db)) && pg_link_run_script(&postgres_of(db)->link, sql, LONG_PATIENCE_MS);
}

static struct rows new_rows(struct postgres *pg)
{
    struct rows rows = { .db = &pg->db, .cursor = calloc(1, sizeof(struct cursor)) };
    rows.failed = !rows.cursor && !pg_link_fail(&pg->link, "out of memory");
    return rows;
}

static bool receive(struct postgres *pg, struct cursor *cursor, int64_t patience_ms)
{
    PQclear(TAKE(cursor->result));
    cursor->row = -1;
    if (!pg_link_settle(&pg->link, patience_ms, &cursor->result))
        return false;
    if (!cursor->lengths)
        cursor->lengths = calloc((size_t)PQnfields(cursor->result) + 1, sizeof(int));
    return cursor->lengths || pg_link_fail(&pg->link, "out of memory");
}

static struct rows query(struct db *db, const char *sql, const struct db_value args[])
{
    struct postgres *pg = postgres_of(db);
    struct rows rows = new_rows(pg);
    rows.failed = rows.failed || !is_ready(pg) || !pg_link_send(&pg->link, sql, args) ||
                  !receive(pg, rows.cursor, pg->part.patience_ms);
    return rows;
}

static bool fetch_more(struct postgres *pg, struct cursor *cursor)
{
    if (cursor->transaction != pg->transaction)
        return pg_link_fail(&pg->link, "a scan outlived its transaction");
    return pg_link_send_once(&pg->link, "FETCH " FETCH_ROWS " FROM ", cursor->name, NULL) &&
           receive(pg, cursor, LONG_PATIENCE_MS);
}

static struct rows scan(struct db *db, const char *sql, const struct db_value args[])
{
    struct postgres *pg = postgres_of(db);
    struct rows rows = new_rows(pg);
    rows.failed = rows.failed || (pg->state == IDLE && !start(pg, "BEGIN READ ONLY"));
    if (rows.failed)
        return rows;
    struct cursor *cursor = rows.cursor;
    struct buf lead = BUF_ON_STACK(128);
    pg->state = pg->state == IDLE ? SCANNING : pg->state;
    pg->cursors_open++;
    cursor->transaction = pg->transaction;
    (void)snprintf(cursor->name, sizeof cursor->name, "scan_%lld", (long long)pg->cursors_made++);
    buf_addf(&lead, "DECLARE %s NO SCROLL CURSOR FOR ", cursor->name);
    rows.failed = !pg_link_send_once(&pg->link, lead.ptr, sql, args) || !fetch_more(pg, cursor);
    return rows;
}

static bool next(struct rows *rows)
{
    struct cursor *cursor = rows->cursor;
    int count = PQntuples(cursor->result);
    if (cursor->row + 1 == count && count && *cursor->name) {
        rows->failed = !fetch_more(postgres_of(rows->db), cursor);
        count = PQntuples(cursor->result);
    }
    if (cursor->row + 1 >= count)
        return false;
    cursor->row++;
    memset(cursor->lengths, -1, (size_t)PQnfields(cursor->result) * sizeof(int));
    return true;
}

static void close_rows(struct rows *rows)
{
    struct postgres *pg = postgres_of(rows->db);
    struct cursor *cursor = rows->cursor;
    if (*cursor->name && cursor->transaction == pg->transaction) {
        if (--pg->cursors_open == 0 && pg->state == SCANNING)
            finish(pg, "COMMIT");
        else
            (void)!pg_link_send_once(&pg->link, "CLOSE ", cursor->name, NULL);
    }
    PQclear(cursor->result);
    free(cursor->lengths);
    free(cursor);
}

static int64_t read_signed(const char *bytes, int size)
{
    uint64_t value = size && *bytes & 0x80 ? UINT64_MAX : 0;
    for (int i = 0; i < size; i++)
        value = value << 8 | (uint8_t)bytes[i];
    return (int64_t)value;
}

/* As from SUM: a count of digits in base 10,000, the first one's power, a sign, a scale, and the digits. */
static int64_t read_numeric(const char *bytes)
{
    int64_t count = read_signed(bytes, 2), power = read_signed(bytes + 2, 2);
    uint64_t value = 0;
    for (int64_t i = 0; i <= power; i++)
        value = value * 10000 + (i < count ? (uint64_t)read_signed(bytes + 8 + 2 * i, 2) : 0);
    return (int64_t)(read_signed(bytes + 4, 2) ? -value : value);
}

static struct str get_bytes(struct rows *rows, int column)
{
    struct cursor *cursor = rows->cursor;
    char *bytes = PQgetvalue(cursor->result, cursor->row, column);
    size_t length = (size_t)PQgetlength(cursor->result, cursor->row, column);
    if (!length || PQftype(cursor->result, column) != PG_TEXT)
        return (struct str){ length ? bytes : NULL, length };
    if (cursor->lengths[column] < 0)
        cursor->lengths[column] = (int)pg_text_unescape(bytes, length);
    return (struct str){ bytes, (size_t)cursor->lengths[column] };
}

static int64_t get_int(struct rows *rows, int column)
{
    struct str value = get_bytes(rows, column);
    int64_t number;
    if (!value.len)
        return 0;
    switch (PQftype(((struct cursor *)rows->cursor)->result, column)) {
    case PG_NUMERIC:
        return read_numeric(value.ptr);
    case PG_TEXT:
        return str_to_int(value, &number) ? number : 0;
    default:
        return read_signed(value.ptr, (int)value.len);
    }
}

/* A query of a missing table would end the transaction, so it is looked for first. */
static bool get_version(struct db *db, int64_t *out)
{
    AUTO(rows_close)
    struct rows table = query(
        db, "SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'schema_versions'",
        NULL);
    *out = 0;
    if (!rows_next(&table))
        return !table.failed;
    AUTO(rows_close)
    struct rows rows = query(db, "SELECT version FROM schema_versions WHERE part = ?1",
                             DB_ARGS(TEXT_ARG(str_from(postgres_of(db)->part.name))));
    *out = rows_next(&rows) ? get_int(&rows, 0) : 0;
    return !rows.failed;
}

static bool prepare_schema(struct db *db)
{
    return run_script(db, "CREATE TABLE IF NOT EXISTS schema_versions (part TEXT NOT NULL PRIMARY KEY, "
                          "version BIGINT NOT NULL);"
                          "CREATE COLLATION IF NOT EXISTS nocase (provider = icu, locale = "
                          "'und-u-ks-level2', deterministic = false)");
}

static bool set_version(struct db *db, int64_t version)
{
    return run(db,
               "INSERT INTO schema_versions VALUES (?1, ?2) ON CONFLICT (part) DO UPDATE SET version = ?2",
               DB_ARGS(TEXT_ARG(str_from(postgres_of(db)->part.name)), INT_ARG(version)));
}

static void close_link(struct db *db)
{
    pg_link_close(&postgres_of(db)->link);
    free(db);
}

static const struct db_driver postgres_driver = {
    .close = close_link,
    .fail = fail,
    .begin = begin,
    .begin_if_free = begin_if_free,
    .begin_snapshot = begin_snapshot,
    .commit = commit,
    .flush = flush,
    .rollback = rollback,
    .prepare_schema = prepare_schema,
    .get_version = get_version,
    .set_version = set_version,
    .run = run,
    .run_script = run_script,
    .query = query,
    .scan = scan,
    .next = next,
    .close_rows = close_rows,
    .get_int = get_int,
    .get_bytes = get_bytes,
};

struct db *db_connect(const char *url, struct db_part part, struct err *err)
{
    if (!pg_url_check(url, err))
        return NULL;
    struct postgres *pg = malloc(sizeof *pg);
    if (!pg) {
        err_no_memory(err);
        return NULL;
    }
    part.patience_ms = part.patience_ms ? part.patience_ms : PATIENCE_MS;
    *pg = (struct postgres){ .db.driver = &postgres_driver, .link = { url, part.sentry }, .part = part };
    return &pg->db;
}
