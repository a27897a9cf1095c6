#include "store/table_copy.h"

#include "base/buf.h"

struct table {
    struct str name;
    struct db_value row[DB_ARGS_MAX + 1]; /* with each column's type, and ending as arguments do */
    int columns;
};

static bool list_tables(struct arena *arena, struct db *db, str_list *out, struct err *err)
{
    AUTO(rows_close)
    struct rows rows = db_query(
        db, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY rowid",
        NULL);
    for (struct str name; rows_next(&rows);)
        if (!arena_copy(arena, rows_bytes(&rows, 0), &name, err) || !LIST_PUSH(arena, out, name, err))
            return false;
    return rows_ok(&rows, err);
}

static bool describe(struct db *db, struct table *table, struct err *err)
{
    AUTO(rows_close)
    struct rows rows = db_query(db, "SELECT type, \"notnull\" FROM pragma_table_info(?1) ORDER BY cid",
                                DB_ARGS(TEXT_ARG(table->name)));
    while (rows_next(&rows)) {
        struct str type = rows_bytes(&rows, 0);
        if (!str_is_word(table->name, "_") || table->columns == DB_ARGS_MAX || !rows_int(&rows, 1))
            return err_set(err, ERR_INVALID, "it is not one of Sandgate's");
        table->row[table->columns++].type = str_is(type, "TEXT")   ? DB_TEXT
                                            : str_is(type, "BLOB") ? DB_BLOB
                                                                   : DB_INT;
    }
    return rows_ok(&rows, err);
}

static const char *statement(struct arena *arena, const char *verb, const struct table *table, int arguments,
                             struct err *err)
{
    struct buf sql = buf_start(arena, KIB);
    struct str text;
    buf_addf(&sql, "%s " STR_FMT, verb, STR_ARG(table->name));
    for (int i = 1; i <= arguments; i++)
        buf_addf(&sql, "%s?%d%s", i == 1 ? " VALUES (" : ", ", i, i == arguments ? ")" : "");
    return buf_finish(&sql, &text, err) ? text.ptr : NULL;
}

static bool copy_rows(struct arena *arena, struct db *from, struct db *to, struct table *table,
                      int64_t *count, struct err *err)
{
    const char *clear = statement(arena, "DELETE FROM", table, 0, err);
    const char *select = statement(arena, "SELECT * FROM", table, 0, err);
    const char *insert = statement(arena, "INSERT INTO", table, table->columns, err);
    if (!clear || !select || !insert || !db_run(to, clear, NULL, err))
        return false;
    AUTO(rows_close) struct rows rows = db_scan(from, select, NULL);
    for (; rows_next(&rows); ++*count) {
        for (int i = 0; i < table->columns; i++)
            if (table->row[i].type == DB_INT)
                table->row[i].number = rows_int(&rows, i);
            else
                table->row[i].bytes = rows_bytes(&rows, i);
        if (!db_run(to, insert, table->row, err))
            return false;
    }
    return rows_ok(&rows, err) && db_flush(to, err);
}

bool tables_copy(struct arena *arena, struct db *from, struct db *to, int64_t *tables, int64_t *rows,
                 struct err *err)
{
    str_list names = { 0 };
    if (!list_tables(arena, from, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++, ++*tables) {
        struct table table = { .name = names.items[i] };
        if (!describe(from, &table, err) || !copy_rows(arena, from, to, &table, rows, err))
            return err_wrap(err, "copy the table " STR_FMT, STR_ARG(table.name));
    }
    return true;
}
