#include "store/meta.h"

bool meta_get(struct db *db, struct arena *arena, const char *key, struct str *value, struct err *err)
{
    AUTO(rows_close)
    struct rows rows =
        db_query(db, "SELECT value FROM meta WHERE key = ?1", DB_ARGS(TEXT_ARG(str_from(key))));
    struct str found = rows_next(&rows) ? rows_bytes(&rows, 0) : STR_NONE;
    return rows_ok(&rows, err) && arena_copy(arena, found, value, err);
}

bool meta_set(struct db *db, const char *key, struct str value, struct err *err)
{
    return db_run(db, "INSERT INTO meta VALUES (?1, ?2) ON CONFLICT (key) DO UPDATE SET value = ?2",
                  DB_ARGS(TEXT_ARG(str_from(key)), TEXT_ARG(value)), err);
}

bool meta_remove_all(struct db *db, const char *prefix, struct err *err)
{
    return db_run(db, "DELETE FROM meta WHERE substr(key, 1, length(?1)) = ?1",
                  DB_ARGS(TEXT_ARG(str_from(prefix))), err);
}
