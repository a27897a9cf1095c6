#include "store/records.h"

bool records_put(struct db *db, struct str body, struct sha256 *digest, struct err *err)
{
    *digest = sha256_of(body);
    return db_run(db, "INSERT INTO records VALUES (?1, ?2) ON CONFLICT DO NOTHING",
                  DB_ARGS(TEXT_ARG(str_from(sha256_hex(digest).text)), TEXT_ARG(body)), err);
}

bool records_get(struct db *db, struct arena *arena, struct str digest_hex, struct str *body, struct err *err)
{
    AUTO(rows_close)
    struct rows rows =
        db_query(db, "SELECT body FROM records WHERE sha256 = ?1", DB_ARGS(TEXT_ARG(digest_hex)));
    if (!rows_next(&rows))
        return rows_ok(&rows, err) &&
               err_set(err, ERR_MISMATCH, "record " STR_FMT " is missing", STR_ARG(digest_hex));
    struct sha256 actual = sha256_of(rows_bytes(&rows, 0));
    if (!str_is(digest_hex, sha256_hex(&actual).text))
        return err_set(err, ERR_MISMATCH, "record " STR_FMT " was changed", STR_ARG(digest_hex));
    return arena_copy(arena, rows_bytes(&rows, 0), body, err);
}
