#include "audit/phantom_events.h"

#include "audit/log_txn.h"
#include "base/emit.h"
#include "model/purl.h"
#include "store/phantom_rows.h"
#include "store/records.h"

static bool add_entry(struct log_txn *txn, const struct phantom_change *change, struct buf *json,
                      struct err *err)
{
    struct str fields;
    emit_optional(json, "by", change->by);
    emit_optional(json, "reason", change->reason);
    return (buf_finish(json, &fields, err) && log_add(txn, NULL, "phantoms", fields, err)) ||
           err_wrap(err, "log the change");
}

static bool commit(struct log_txn *txn, struct err *err)
{
    return log_announce(txn, NEWS_OF_PACKAGES, err); /* packages in memory carry their misses */
}

/* A list can be long, so the entry names it by digest. */
static bool add_import_entry(struct log_txn *txn, const struct phantom_change *change, struct buf *news,
                             struct err *err)
{
    struct str list;
    struct sha256 digest;
    if (!buf_finish(news, &list, err) || !records_put(txn->loan.db, list, &digest, err))
        return false;
    struct buf json = BUF_ON_STACK(ENTRY_MAX);
    emit_cstr(&json, "change", "import");
    emit_int(&json, "count", (int64_t)change->changed);
    emit_cstr(&json, "record", sha256_hex(&digest).text);
    return add_entry(txn, change, &json, err);
}

bool audit_import_phantoms(struct audit *audit, struct arena *arena, struct phantom_change *change,
                           struct err *err)
{
    AUTO(log_end) struct log_txn txn = { 0 };
    if (!log_begin(audit, &txn, err))
        return false;
    struct buf news = buf_start(arena, MISS_LIST_TEXT_MAX);
    for (size_t i = 0; i < change->misses.count; i++) {
        const struct miss *miss = &change->misses.items[i];
        bool is_news = false;
        if (!phantom_rows_import(txn.loan.db, miss->dialect->id, miss->name, miss->missed_ms, &is_news, err))
            return false;
        if (is_news)
            buf_add_miss(&news, miss);
        change->changed += is_news;
    }
    return !change->changed || (add_import_entry(&txn, change, &news, err) && commit(&txn, err));
}

static bool forget(struct log_txn *txn, const struct phantom_change *change, const struct miss *miss,
                   struct err *err)
{
    bool was_known = false;
    if (!phantom_rows_forget(txn->loan.db, miss->dialect->id, miss->name, &was_known, err))
        return false;
    if (!was_known)
        return err_set(err, ERR_NOT_FOUND,
                       "no miss of %s:" STR_FMT " is remembered, so nothing was forgotten", miss->dialect->id,
                       STR_ARG(miss->name));
    struct buf purl = BUF_ON_STACK(PURL_TEXT_MAX), json = BUF_ON_STACK(ENTRY_MAX);
    buf_add_purl(&purl, miss->dialect->id, miss->name, STR_NONE);
    emit_cstr(&json, "change", "forget");
    emit_str(&json, "package", buf_text(&purl));
    return add_entry(txn, change, &json, err);
}

bool audit_forget_phantoms(struct audit *audit, struct phantom_change *change, struct err *err)
{
    AUTO(log_end) struct log_txn txn = { 0 };
    if (!log_begin(audit, &txn, err))
        return false;
    for (; change->changed < change->misses.count; change->changed++)
        if (!forget(&txn, change, &change->misses.items[change->changed], err))
            return false;
    return commit(&txn, err);
}
