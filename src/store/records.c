#include "store/records.h"

bool records_put(struct db *db, struct str body, struct sha256 *digest, struct err *err)
{
    *digest = sha256_of(body);
    return db_run(db, "INSERT INTO records VALUES (?1, ?2) ON CONFLICT DO NOTHING",
                  DB_ARGS(TEXT_ARG(str_from(sha256_hex(digest).text)), TEXT_ARG(body)), err);
}

static bool find(struct rows *rows, struct str digest_hex, struct err *err)
{
    return rows_next(rows) ||
           (rows_ok(rows, err) &&
            err_set(err, ERR_MISMATCH, "record " STR_FMT " is missing", STR_ARG(digest_hex)));
}

bool records_check_body(struct str digest_hex, struct str body, struct err *err)
{
    struct sha256 actual = sha256_of(body);
    return str_is(digest_hex, sha256_hex(&actual).text) ||
           err_set(err, ERR_MISMATCH, "record " STR_FMT " was changed", STR_ARG(digest_hex));
}

bool records_get(struct db *db, struct arena *arena, struct str digest_hex, struct str *body, struct err *err)
{
    AUTO(rows_close)
    struct rows rows =
        db_query(db, "SELECT body FROM records WHERE sha256 = ?1", DB_ARGS(TEXT_ARG(digest_hex)));
    return find(&rows, digest_hex, err) && records_check_body(digest_hex, rows_bytes(&rows, 0), err) &&
           arena_copy(arena, rows_bytes(&rows, 0), body, err);
}

bool records_check_stored(struct db *db, struct str digest_hex, struct err *err)
{
    AUTO(rows_close)
    struct rows rows = db_query(db, "SELECT 1 FROM records WHERE sha256 = ?1", DB_ARGS(TEXT_ARG(digest_hex)));
    return find(&rows, digest_hex, err);
}

struct rows records_select_all(struct db *db)
{
    return db_scan(db, "SELECT sha256, body FROM records ORDER BY sha256", NULL);
}

bool records_next(struct rows *rows, struct str *digest_hex, struct str *body)
{
    if (!rows_next(rows))
        return false;
    *digest_hex = rows_bytes(rows, 0);
    *body = rows_bytes(rows, 1);
    return true;
}
