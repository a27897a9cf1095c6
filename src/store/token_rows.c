#include "store/token_rows.h"

#define SELECT_ROWS "SELECT id, sha256, role, name, created, expires, revoked FROM admin_tokens "

bool token_rows_insert(struct db *db, const struct token_row *row, struct err *err)
{
    return db_run(db, "INSERT INTO admin_tokens VALUES (?1, ?2, ?3, ?4, ?5, ?6, 0)",
                  DB_ARGS(INT_ARG(row->id), TEXT_ARG(row->sha256), TEXT_ARG(row->role), TEXT_ARG(row->name),
                          INT_ARG(row->created_ms), INT_ARG(row->expires_ms)),
                  err);
}

bool token_rows_revoke(struct db *db, int64_t id, int64_t revoked, struct err *err)
{
    return db_run(db, "UPDATE admin_tokens SET revoked = ?2 WHERE id = ?1",
                  DB_ARGS(INT_ARG(id), INT_ARG(revoked)), err);
}

struct rows token_rows_select(struct db *db, int64_t id)
{
    return db_query(db, SELECT_ROWS "WHERE id = ?1", DB_ARGS(INT_ARG(id)));
}

struct rows token_rows_select_by_hash(struct db *db, struct str sha256)
{
    return db_query(db, SELECT_ROWS "WHERE sha256 = ?1", DB_ARGS(TEXT_ARG(sha256)));
}

struct rows token_rows_select_all(struct db *db)
{
    return db_query(db, SELECT_ROWS "ORDER BY id", NULL);
}

bool token_rows_next(struct rows *rows, struct token_row *out)
{
    if (!rows_next(rows))
        return false;
    *out = (struct token_row){
        .id = rows_int(rows, 0),
        .sha256 = rows_bytes(rows, 1),
        .role = rows_bytes(rows, 2),
        .name = rows_bytes(rows, 3),
        .created_ms = rows_int(rows, 4),
        .expires_ms = rows_int(rows, 5),
        .revoked = rows_int(rows, 6),
    };
    return true;
}
