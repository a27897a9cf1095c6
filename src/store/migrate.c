#include "store/migrate.h"

bool db_read_version(struct db *db, size_t count, size_t *version, struct err *err)
{
    int64_t stored;
    if (!db_get_version(db, &stored, err))
        return false;
    *version = (size_t)stored;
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
    if (!db_begin(db, err) || !db_read_version(db, count, &version, err) ||
        (!version && !db_prepare_schema(db, err)))
        return false;
    for (; version < count; version++)
        if (!db_run_script(db, migrations[version], err))
            return err_wrap(err, "migrate to schema %zu", version + 1);
    return db_set_version(db, (int64_t)version, err) && db_commit(db, err);
}
