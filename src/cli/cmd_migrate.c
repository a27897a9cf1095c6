#include "audit/verify.h"
#include "base/emit.h"
#include "command/command.h"
#include "command/folder.h"
#include "store/relocation.h"

#include <inttypes.h>

/* Opening the log holds it to the key, and to the anchor in the folder. */
static bool verify_log(const struct settings *settings, const char *url, enum store_mode mode,
                       struct checkpoint *head, struct err *err)
{
    AUTO(folder_close)
    struct folder folder = { settings, .store = store_open_at(settings->data, url, mode, err) };
    if (!folder.store || !folder_open_log(&folder, err))
        return false;
    struct verifier key = audit_key(folder.audit);
    return log_verify(folder.store, &(struct verification){ .keys = &key, .key_count = 1 }, head, err);
}

static bool move(const struct settings *settings, struct relocation *done, struct err *err)
{
    AUTO(store_free) struct store *store = store_open(settings->data, STORE_TO_RELOCATE, err);
    return store && relocate(store, settings->store, done, err);
}

static void report(struct invocation *invocation, const struct relocation *done,
                   const struct checkpoint *head)
{
    const struct settings *settings = &invocation->settings;
    struct buf *out = &invocation->out;
    if (invocation->json) {
        emit_object(out, NULL);
        emit_int(out, "tables", done->tables);
        emit_int(out, "rows", done->rows);
        emit_int(out, "entries", (int64_t)head->size);
        emit_object_end(out);
        buf_addc(out, '\n');
        return;
    }
    buf_addf(out, "Moved %" PRId64 " rows to PostgreSQL, where the log's %" PRIu64 " entries verify.\n",
             done->rows, head->size);
    buf_addf(out, "Give every gate that `store`, and a copy of %s.\n", settings->log_key);
    buf_addf(out, "The databases in %s take no more entries, and may be removed.\n", settings->data);
    if (settings->blobs.url.bucket.len)
        buf_adds(out, "`sandgate cache upload` sends the cached files to the bucket.\n");
}

static bool migrate(struct invocation *invocation, struct err *err)
{
    const struct settings *settings = &invocation->settings;
    struct relocation done;
    struct checkpoint head;
    if (!settings->store)
        return err_set(err, ERR_INVALID,
                       "say where to: set `store`, or give --store postgres://HOST/DATABASE");
    if (!verify_log(settings, NULL, STORE_TO_RELOCATE, &head, err) || !move(settings, &done, err))
        return false;
    if (!verify_log(settings, settings->store, STORE_EXISTING, &head, err))
        return err_wrap(err, "the data has moved, but its log could not be verified there");
    report(invocation, &done, &head);
    return true;
}

const struct command migrate_commands[] = {
    {
        .name = "migrate",
        .summary = "move a data folder's databases from SQLite to PostgreSQL",
        .details =
            "The log is verified before and after. The destination must hold no log. Gates that still use\n"
            "the folder deliver nothing from then on, until they are started with `store`.",
        .examples = "sandgate migrate --store postgres://sandgate@db.example/sandgate",
        .run = migrate,
    },
    { 0 },
};
