#include "store/address_rows.h"

#define IP_ARG(ip) BLOB_ARG(((struct str){ (const char *)(ip).bytes, sizeof(ip).bytes }))
#define IP_BITS 128

static struct ip last_of(struct ip_range range)
{
    for (unsigned bit = range.bits; bit < IP_BITS; bit++)
        range.first.bytes[bit / 8] |= (uint8_t)(0x80 >> bit % 8);
    return range.first;
}

bool address_rows_put(struct db *db, struct ip_range range, struct str sandbox, struct err *err)
{
    struct ip last = last_of(range);
    return db_run(db,
                  "INSERT INTO sandbox_addresses VALUES (?1, ?2, ?3)"
                  " ON CONFLICT (low, high) DO UPDATE SET sandbox = ?3",
                  DB_ARGS(IP_ARG(range.first), IP_ARG(last), TEXT_ARG(sandbox)), err);
}

bool address_rows_any(struct db *db, bool *out, struct err *err)
{
    AUTO(rows_close) struct rows rows = db_query(db, "SELECT 1 FROM sandbox_addresses LIMIT 1", NULL);
    *out = rows_next(&rows);
    return rows_ok(&rows, err);
}

struct search {
    struct db *db;
    struct arena *arena;
    struct ip wanted;
    struct str holder;
    int64_t ends_ms;
};

/* Those that start between two addresses, and reach as far as the wanted one. */
static bool search_between(struct search *search, struct ip from, struct ip to, struct err *err)
{
    AUTO(rows_close)
    struct rows rows =
        db_query(search->db,
                 "SELECT id, CASE WHEN closed = 0 THEN expires ELSE closed - ?4 END AS ends"
                 " FROM sandbox_addresses CROSS JOIN sandboxes"
                 " WHERE id = sandbox AND low BETWEEN ?1 AND ?2 AND high >= ?3 ORDER BY ends DESC LIMIT 1",
                 /* A closed one ranks below any other, even if the clock has stepped back. */
                 DB_ARGS(IP_ARG(from), IP_ARG(to), IP_ARG(search->wanted), INT_ARG(INT64_MAX / 2)));
    if (!rows_next(&rows) || rows_int(&rows, 1) <= search->ends_ms)
        return rows_ok(&rows, err);
    search->ends_ms = rows_int(&rows, 1);
    return arena_copy(search->arena, rows_bytes(&rows, 0), &search->holder, err);
}

/* A range that overlaps this one lies within it, or starts where one of its shorter prefixes does. */
bool address_rows_holder(struct db *db, struct arena *arena, struct ip_range range, struct sandbox *out,
                         struct err *err)
{
    struct search search = { .db = db, .arena = arena, .wanted = range.first, .ends_ms = INT64_MIN };
    struct ip start = range.first;
    bool ok = search_between(&search, start, last_of(range), err);
    for (unsigned bits = range.bits; ok && bits--;) {
        struct ip wider = ip_range_around(start, bits).first;
        ok = ip_eq(wider, start) || search_between(&search, wider, wider, err);
        start = wider;
    }
    return ok && (search.holder.len ? sandbox_rows_by_id(db, arena, search.holder, out, err)
                                    : err_set(err, ERR_NOT_FOUND, "no sandbox has had the address"));
}
