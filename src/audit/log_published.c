#include "audit/log_published.h"

#include "audit/keyring.h"
#include "audit/log_source.h"
#include "audit/log_tiles.h"
#include "store/records.h"

static bool read_handovers(struct db *db, struct arena *arena, struct str *out, struct err *err)
{
    struct buf lines = buf_start(arena, HANDOVERS_SIZE_MAX);
    str_list entries;
    if (!log_key_entries(db, arena, &entries, err))
        return false;
    for (size_t i = 0; i < entries.count; i++)
        buf_addf(&lines, STR_FMT "\n", STR_ARG(entries.items[i]));
    return buf_finish(&lines, out, err);
}

/* Another process may have rotated the key since this one last signed. */
static bool read_key(struct audit *audit, struct db *db, struct arena *arena, struct str *out,
                     struct err *err)
{
    struct keyring ring = { .arena = arena };
    struct verifier own = audit_key(audit);
    return keyring_of_log(&ring, db, &own, err) &&
           arena_printf(arena, out, err, "%s\n", verifier_text(keyring_newest(&ring, &own)).text);
}

/* A caller may ask for any digest, so one that is not there is no sign of damage. */
static bool read_record(struct db *db, struct arena *arena, struct str digest_hex, struct str *out,
                        struct err *err)
{
    return records_get(db, arena, digest_hex, out, err) ||
           err_as(err, err->kind == ERR_MISMATCH ? ERR_NOT_FOUND : err->kind);
}

bool log_published_read(struct audit *audit, struct arena *arena, struct str path, struct str *out,
                        struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(audit_store(audit), err);
    if (!loan.db)
        return err_as(err, ERR_SYSTEM);
    if (str_is(path, HANDOVERS_PATH))
        return read_handovers(loan.db, arena, out, err);
    if (str_is(path, KEY_PATH))
        return read_key(audit, loan.db, arena, out, err);
    if (str_eat(&path, RECORDS_PATH))
        return read_record(loan.db, arena, path, out, err);
    return log_read_path(loan.db, arena, path, out, err);
}
