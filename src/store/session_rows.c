#include "store/session_rows.h"

bool session_rows_insert(struct db *db, struct str sha256, const struct session_row *row, struct err *err)
{
    return db_run(db, "INSERT INTO admin_sessions VALUES (?1, ?2, ?3, ?4)",
                  DB_ARGS(TEXT_ARG(sha256), INT_ARG(row->token_id), INT_ARG(row->expires_ms),
                          INT_ARG(row->idle_until_ms)),
                  err);
}

bool session_rows_find(struct db *db, struct str sha256, struct session_row *out, struct err *err)
{
    AUTO(rows_close)
    struct rows rows =
        db_query(db, "SELECT token_id, expires, idle_until FROM admin_sessions WHERE sha256 = ?1",
                 DB_ARGS(TEXT_ARG(sha256)));
    if (!rows_first(&rows, err))
        return false;
    *out = (struct session_row){ rows_int(&rows, 0), rows_int(&rows, 1), rows_int(&rows, 2) };
    return true;
}

bool session_rows_extend(struct db *db, struct str sha256, int64_t idle_until_ms, struct err *err)
{
    return db_run(db, "UPDATE admin_sessions SET idle_until = ?2 WHERE sha256 = ?1",
                  DB_ARGS(TEXT_ARG(sha256), INT_ARG(idle_until_ms)), err);
}

bool session_rows_remove(struct db *db, struct str sha256, struct err *err)
{
    return db_run(db, "DELETE FROM admin_sessions WHERE sha256 = ?1", DB_ARGS(TEXT_ARG(sha256)), err);
}

bool session_rows_remove_ended(struct db *db, int64_t now_ms, struct err *err)
{
    return db_run(db, "DELETE FROM admin_sessions WHERE expires <= ?1 OR idle_until <= ?1",
                  DB_ARGS(INT_ARG(now_ms)), err);
}

bool session_rows_trim(struct db *db, int64_t token_id, int64_t count, struct err *err)
{
    return db_run(db,
                  "DELETE FROM admin_sessions WHERE token_id = ?1 AND sha256 NOT IN ("
                  "  SELECT kept.sha256 FROM admin_sessions AS kept WHERE kept.token_id = ?1"
                  "  ORDER BY kept.idle_until DESC, kept.expires DESC LIMIT ?2)",
                  DB_ARGS(INT_ARG(token_id), INT_ARG(count)), err);
}
