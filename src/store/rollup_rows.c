#include "store/rollup_rows.h"

#include "store/migrate.h"

#define SELECT_SPANS "SELECT number, earliest, latest, last_leaf, terms FROM spans "

/* A released migration never changes; a change to the schema is a new one at the end. */
static const char *const migrations[] = {
    "CREATE TABLE spans ("
    "  number INTEGER NOT NULL PRIMARY KEY, earliest BIGINT NOT NULL, latest BIGINT NOT NULL,"
    "  last_leaf BLOB NOT NULL, terms BLOB NOT NULL);"
    "CREATE TABLE figures ("
    "  hour BIGINT NOT NULL, measure INTEGER NOT NULL, subject TEXT NOT NULL, amount BIGINT NOT NULL,"
    "  PRIMARY KEY (hour, measure, subject)) WITHOUT ROWID;",

    "CREATE TABLE facets ("
    "  name TEXT NOT NULL, package TEXT NOT NULL, kind TEXT NOT NULL, rule TEXT NOT NULL,"
    "  PRIMARY KEY (name, package, kind, rule)) WITHOUT ROWID;"
    "DELETE FROM spans;",
};

/* A commit that a power cut undoes is made again from the log, so none waits for the disk. */
bool rollup_rows_migrate(struct db *db, struct err *err)
{
    return (!db_is_sqlite(db) || db_run_script(db, "PRAGMA synchronous = NORMAL", err)) &&
           db_migrate(db, migrations, COUNT(migrations), err);
}

bool rollup_rows_clear(struct db *db, struct err *err)
{
    return db_run_script(db, "DELETE FROM spans; DELETE FROM facets; DELETE FROM figures", err);
}

bool span_rows_insert(struct db *db, const struct span_row *row, struct err *err)
{
    return db_run(db, "INSERT INTO spans VALUES (?1, ?2, ?3, ?4, ?5)",
                  DB_ARGS(INT_ARG(row->number), INT_ARG(row->earliest_ms), INT_ARG(row->latest_ms),
                          BLOB_ARG(row->last_leaf), BLOB_ARG(row->terms)),
                  err);
}

struct rows span_rows_select(struct db *db, int64_t first, int64_t last)
{
    return db_scan(db, SELECT_SPANS "WHERE number BETWEEN ?1 AND ?2", DB_ARGS(INT_ARG(first), INT_ARG(last)));
}

struct rows span_rows_select_last(struct db *db)
{
    return db_query(db, SELECT_SPANS "ORDER BY number DESC LIMIT 1", NULL);
}

bool span_rows_next(struct rows *rows, struct span_row *out)
{
    if (!rows_next(rows))
        return false;
    *out = (struct span_row){ rows_int(rows, 0), rows_int(rows, 1), rows_int(rows, 2), rows_bytes(rows, 3),
                              rows_bytes(rows, 4) };
    return true;
}

bool facet_rows_add(struct db *db, const struct facet_row *row, struct err *err)
{
    return db_run(db, "INSERT INTO facets VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO NOTHING",
                  DB_ARGS(TEXT_ARG(str_before(row->package, '@')), TEXT_ARG(row->package),
                          TEXT_ARG(row->kind), TEXT_ARG(row->rule)),
                  err);
}

struct rows facet_rows_select(struct db *db, struct str name)
{
    return db_scan(db, "SELECT package, kind, rule FROM facets WHERE name = ?1", DB_ARGS(TEXT_ARG(name)));
}

bool facet_rows_next(struct rows *rows, struct facet_row *out)
{
    if (!rows_next(rows))
        return false;
    *out = (struct facet_row){ rows_bytes(rows, 0), rows_bytes(rows, 1), rows_bytes(rows, 2) };
    return true;
}

bool figure_rows_add(struct db *db, const struct figure_row *row, struct err *err)
{
    return db_run(
        db,
        "INSERT INTO figures VALUES (?1, ?2, ?3, ?4) "
        "ON CONFLICT (hour, measure, subject) DO UPDATE SET amount = figures.amount + ?4",
        DB_ARGS(INT_ARG(row->hour_ms), INT_ARG(row->measure), TEXT_ARG(row->subject), INT_ARG(row->amount)),
        err);
}

struct rows figure_rows_select(struct db *db, int64_t since_ms)
{
    return db_scan(db, "SELECT hour, measure, subject, amount FROM figures WHERE hour >= ?1",
                   DB_ARGS(INT_ARG(since_ms)));
}

bool figure_rows_next(struct rows *rows, struct figure_row *out)
{
    if (!rows_next(rows))
        return false;
    *out =
        (struct figure_row){ rows_int(rows, 0), rows_int(rows, 1), rows_bytes(rows, 2), rows_int(rows, 3) };
    return true;
}
