#include "store/examination_rows.h"

#include "store/records.h"

#define HEX_ARG(hash) TEXT_ARG(str_from(sha256_hex(hash).text))
#define DIGEST_ARG(digest) TEXT_ARG(str_from(digest_hex(digest).text))
#define COPY_COLUMNS "copies.size, copies.sha256, copies.sha1, copies.sha512"

static bool is_damaged(const char *table, struct err *err)
{
    return err_set(err, ERR_SYSTEM, "database: a row of %s is damaged", table);
}

bool inspection_rows_get(struct db *db, struct arena *arena, const struct sha256 *file,
                         const struct sha256 *claim, struct str *text, struct err *err)
{
    AUTO(rows_close)
    struct rows rows = db_query(db, "SELECT record FROM inspections WHERE sha256 = ?1 AND claim = ?2",
                                DB_ARGS(HEX_ARG(file), HEX_ARG(claim)));
    return rows_first(&rows, err) &&
           (records_get(db, arena, rows_bytes(&rows, 0), text, err) || err_as(err, ERR_SYSTEM));
}

bool inspection_rows_put(struct db *db, const struct sha256 *file, const struct sha256 *claim,
                         struct str text, struct err *err)
{
    struct sha256 record;
    return records_put(db, text, &record, err) &&
           db_run(db,
                  "INSERT INTO inspections VALUES (?1, ?2, ?3) ON CONFLICT (sha256, claim) DO UPDATE SET "
                  "record = ?3",
                  DB_ARGS(HEX_ARG(file), HEX_ARG(claim), HEX_ARG(&record)), err);
}

static bool read_copy(struct rows *rows, struct copy *out, struct err *err)
{
    out->size = rows_int(rows, 0);
    return (sha256_from_hex(rows_bytes(rows, 1), &out->sha256) &&
            digest_from_hex(DIGEST_SHA1, rows_bytes(rows, 2), &out->sha1) &&
            digest_from_hex(DIGEST_SHA512, rows_bytes(rows, 3), &out->sha512)) ||
           is_damaged("copies", err);
}

bool copy_rows_get(struct db *db, const struct sha256 *original, struct copy *out, struct err *err)
{
    AUTO(rows_close)
    struct rows rows =
        db_query(db, "SELECT " COPY_COLUMNS " FROM copies WHERE original = ?1", DB_ARGS(HEX_ARG(original)));
    return rows_first(&rows, err) && read_copy(&rows, out, err);
}

bool copy_rows_add(struct db *db, const struct sha256 *original, struct copy *copy, struct err *err)
{
    return db_run(db, "INSERT INTO copies VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO NOTHING",
                  DB_ARGS(HEX_ARG(original), INT_ARG(copy->size), HEX_ARG(&copy->sha256),
                          DIGEST_ARG(&copy->sha1), DIGEST_ARG(&copy->sha512)),
                  err) &&
           copy_rows_get(db, original, copy, err);
}

bool provenance_rows_put(struct db *db, struct str origin, struct str package,
                         const struct provenance_row *row, struct err *err)
{
    return db_run(
        db,
        "INSERT INTO provenances VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (origin, package, file) "
        "DO UPDATE SET basis = ?4, trust = ?5, expires = ?6, body = ?7",
        DB_ARGS(TEXT_ARG(origin), TEXT_ARG(package), TEXT_ARG(row->file), HEX_ARG(&row->basis),
                HEX_ARG(&row->trust), INT_ARG(row->until_ms), TEXT_ARG(row->text)),
        err);
}

static bool read_inspections(struct db *db, struct arena *arena, const struct db_value package[],
                             inspection_rows *out, struct err *err)
{
    AUTO(rows_close)
    struct rows rows =
        db_query(db,
                 "SELECT file, claim, inspections.record FROM pins JOIN inspections USING (sha256) "
                 "WHERE origin = ?1 AND package = ?2",
                 package);
    for (struct inspection_row row; rows_next(&rows);)
        if (!(sha256_from_hex(rows_bytes(&rows, 1), &row.claim) || is_damaged("inspections", err)) ||
            !arena_copy(arena, rows_bytes(&rows, 0), &row.file, err) ||
            !records_get(db, arena, rows_bytes(&rows, 2), &row.text, err) || !LIST_PUSH(arena, out, row, err))
            return false;
    return rows_ok(&rows, err);
}

static bool read_copies(struct db *db, struct arena *arena, const struct db_value package[], copy_rows *out,
                        struct err *err)
{
    AUTO(rows_close)
    struct rows rows =
        db_query(db,
                 "SELECT " COPY_COLUMNS ", file FROM pins JOIN copies ON original = pins.sha256 "
                 "WHERE origin = ?1 AND package = ?2",
                 package);
    for (struct copy_row row; rows_next(&rows);)
        if (!read_copy(&rows, &row.copy, err) || !arena_copy(arena, rows_bytes(&rows, 4), &row.file, err) ||
            !LIST_PUSH(arena, out, row, err))
            return false;
    return rows_ok(&rows, err);
}

static bool read_provenances(struct db *db, struct arena *arena, const struct db_value package[],
                             provenance_rows *out, struct err *err)
{
    AUTO(rows_close)
    struct rows rows = db_query(
        db, "SELECT file, basis, trust, expires, body FROM provenances WHERE origin = ?1 AND package = ?2",
        package);
    while (rows_next(&rows)) {
        struct provenance_row row = { .until_ms = rows_int(&rows, 3) };
        if (!sha256_from_hex(rows_bytes(&rows, 1), &row.basis) ||
            !sha256_from_hex(rows_bytes(&rows, 2), &row.trust))
            return is_damaged("provenances", err);
        if (!arena_copy(arena, rows_bytes(&rows, 0), &row.file, err) ||
            !arena_copy(arena, rows_bytes(&rows, 4), &row.text, err) || !LIST_PUSH(arena, out, row, err))
            return false;
    }
    return rows_ok(&rows, err);
}

bool examination_rows_of(struct db *db, struct arena *arena, struct str origin, struct str package,
                         struct examination_rows *out, struct err *err)
{
    const struct db_value *key = DB_ARGS(TEXT_ARG(origin), TEXT_ARG(package));
    *out = (struct examination_rows){ 0 };
    return read_inspections(db, arena, key, &out->inspections, err) &&
           read_copies(db, arena, key, &out->copies, err) &&
           read_provenances(db, arena, key, &out->provenances, err);
}
