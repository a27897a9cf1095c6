#include "store/migrate.h"

#include "base/buf.h"

bool db_read_version(struct db *db, size_t count, size_t *version, struct err *err)
{
    AUTO(rows_close) struct rows rows = db_query(db, "PRAGMA user_version", NULL);
    if (!rows_first(&rows, err))
        return false;
    *version = (size_t)rows_int(&rows, 0);
    if (*version > count)
        return err_set(err, ERR_INVALID, "a later Sandgate wrote it (schema %zu; this one knows up to %zu)",
                       *version, count);
    return true;
}

bool db_migrate(struct db *db, const char *const migrations[], size_t count, struct err *err)
{
    size_t version = 0;
    if (!db_read_version(db, count, &version, err))
        return false;
    if (version == count)
        return true;

    /* Another process may have migrated it while we waited for the lock. */
    if (!db_begin(db, err) || !db_read_version(db, count, &version, err))
        return false;
    for (; version < count; version++)
        if (!db_run_script(db, migrations[version], err))
            return err_wrap(err, "migrate to schema %zu", version + 1);
    struct buf stamp = BUF_ON_STACK(64);
    buf_addf(&stamp, "PRAGMA user_version = %zu", version);
    return db_run_script(db, stamp.ptr, err) && db_commit(db, err);
}
