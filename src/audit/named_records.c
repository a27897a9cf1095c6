#include "audit/named_records.h"

struct named_records {
    record_visitor *visit;
    void *context;
    struct sha256 seen[1 << 16]; /* by their first two bytes */
};

struct named_records *named_records_new(struct arena *arena, record_visitor *visit, void *context,
                                        struct err *err)
{
    struct named_records *named = ARENA_NEW(arena, struct named_records, 1, err);
    if (!named)
        return NULL;
    named->visit = visit;
    named->context = context;
    named->seen[0].bytes[0] = 1; /* or the digest of all zeros would count as seen */
    return named;
}

static bool visit_value(struct named_records *named, struct str value, struct err *err)
{
    struct sha256 digest;
    if (!value.len)
        return true;
    if (!sha256_from_hex(entry_unquote(value), &digest))
        return err_set(err, ERR_MISMATCH, "it names a record by something other than a SHA-256");
    struct sha256 *seen = &named->seen[digest.bytes[0] << 8 | digest.bytes[1]];
    if (sha256_eq(seen, &digest))
        return true;
    *seen = digest;
    return named->visit(named->context, &digest, err);
}

bool named_records_visit(void *named, const struct walked_entry *entry, struct err *err)
{
    for (size_t i = 0; i < RECORD_MEMBERS; i++)
        if (!visit_value(named, entry->named.records[i], err))
            return false;
    return visit_value(named, entry->named.document, err);
}
