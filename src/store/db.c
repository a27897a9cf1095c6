#include "store/db_driver.h"

#include <stdlib.h>

struct statement *statements_find(const struct statements *statements, const char *sql)
{
    for (size_t i = 0; i < statements->count; i++)
        if (statements->items[i].sql == sql)
            return &statements->items[i];
    return NULL;
}

struct statement *statements_add(struct statements *statements, const char *sql)
{
    if (statements->count == statements->capacity) {
        size_t capacity = MAX(2 * statements->capacity, 32);
        struct statement *items = reallocarray(statements->items, capacity, sizeof *items);
        if (!items)
            return NULL;
        *statements = (struct statements){ items, statements->count, capacity };
    }
    statements->items[statements->count] = (struct statement){ .sql = sql };
    return &statements->items[statements->count++];
}

static bool check(struct db *db, bool ok, struct err *err)
{
    return ok || db->driver->fail(db, err);
}

void db_close(struct db *db)
{
    if (db)
        db->driver->close(db);
}

bool db_is_sqlite(const struct db *db)
{
    return db->driver == &sqlite_driver;
}

bool db_has_moved(struct db *db)
{
    return db->driver->has_moved && db->driver->has_moved(db);
}

bool db_begin(struct db *db, struct err *err)
{
    if (db_has_moved(db)) /* what we wrote would go to a file that nobody will read */
        return err_set(err, ERR_SYSTEM, "database: it was removed or replaced while in use; start again");
    return check(db, db->driver->begin(db), err);
}

bool db_begin_if_free(struct db *db, bool *has_begun, struct err *err)
{
    *has_begun = true;
    return db->driver->begin_if_free ? check(db, db->driver->begin_if_free(db, has_begun), err)
                                     : db_begin(db, err);
}

bool db_begin_snapshot(struct db *db, struct err *err)
{
    return check(db, db->driver->begin_snapshot(db), err);
}

bool db_commit(struct db *db, struct err *err)
{
    return check(db, db->driver->commit(db), err);
}

bool db_flush(struct db *db, struct err *err)
{
    return db->driver->flush(db, err);
}

void db_rollback(struct db *db)
{
    db->driver->rollback(db);
}

bool db_prepare_schema(struct db *db, struct err *err)
{
    return !db->driver->prepare_schema || check(db, db->driver->prepare_schema(db), err);
}

bool db_get_version(struct db *db, int64_t *out, struct err *err)
{
    return check(db, db->driver->get_version(db, out), err);
}

bool db_set_version(struct db *db, int64_t version, struct err *err)
{
    return check(db, db->driver->set_version(db, version), err);
}

struct rows db_query(struct db *db, const char *sql, const struct db_value args[])
{
    return db->driver->query(db, sql, args);
}

struct rows db_scan(struct db *db, const char *sql, const struct db_value args[])
{
    return db->driver->scan(db, sql, args);
}

bool db_run(struct db *db, const char *sql, const struct db_value args[], struct err *err)
{
    return check(db, db->driver->run(db, sql, args), err);
}

bool db_run_script(struct db *db, const char *sql, struct err *err)
{
    return check(db, db->driver->run_script(db, sql), err);
}

bool rows_next(struct rows *rows)
{
    return !rows->failed && rows->db->driver->next(rows);
}

bool rows_ok(struct rows *rows, struct err *err)
{
    return check(rows->db, !rows->failed, err);
}

bool rows_first(struct rows *rows, struct err *err)
{
    return rows_next(rows) || (rows_ok(rows, err) && err_set(err, ERR_NOT_FOUND, "database: no such row"));
}

void rows_close_p(struct rows *rows)
{
    if (rows->cursor)
        rows->db->driver->close_rows(rows);
    rows->cursor = NULL;
}

int64_t rows_int(struct rows *rows, int column)
{
    return rows->db->driver->get_int(rows, column);
}

struct str rows_bytes(struct rows *rows, int column)
{
    return rows->db->driver->get_bytes(rows, column);
}
