#include "audit/events.h"

#include "audit/log_txn.h"
#include "base/emit.h"
#include "base/text.h"
#include "store/history.h"
#include "store/meta.h"
#include "store/order_rows.h"
#include "store/records.h"

#define LINE_SHOWN_MAX 80
#define SOURCE_SHOWN_MAX 512

bool audit_policy(struct audit *audit, struct str profile, struct str text, struct err *err)
{
    AUTO(log_end) struct log_txn txn = { 0 };
    struct sha256 digest = sha256_of(text);
    struct hex_text hex = sha256_hex(&digest);
    struct str key, logged, fields;
    if (!log_begin(audit, &txn, err) ||
        !arena_printf(txn.arena, &key, err, META_PROFILE_PREFIX STR_FMT, STR_ARG(profile)) ||
        !meta_get(txn.loan.db, txn.arena, key.ptr, &logged, err))
        return false;
    if (str_is(logged, hex.text))
        return true;

    struct buf json = buf_start(txn.arena, ENTRY_MAX);
    emit_str(&json, "profile", profile);
    emit_cstr(&json, "policy", hex.text);
    return buf_finish(&json, &fields, err) && records_put(txn.loan.db, text, &digest, err) &&
           meta_set(txn.loan.db, key.ptr, str_from(hex.text), err) &&
           log_add(&txn, NULL, "policy", fields, err) && log_commit(&txn, err);
}

bool audit_baseline(struct audit *audit, int64_t length_ms, struct str by, int64_t *until_ms, struct err *err)
{
    AUTO(log_end) struct log_txn txn = { 0 };
    if (!log_begin(audit, &txn, err))
        return false;
    *until_ms = txn.now_ms + length_ms;
    struct buf fields = BUF_ON_STACK(KIB);
    emit_time(&fields, "until", *until_ms);
    emit_optional(&fields, "by", by);
    return history_set_baseline(txn.loan.db, txn.now_ms, *until_ms, err) &&
           log_add(&txn, NULL, "baseline", buf_text(&fields), err) &&
           log_announce(&txn, NEWS_OF_PACKAGES, err); /* listings in memory carry their dates */
}

bool audit_names(struct audit *audit, const char *ecosystem, struct str text, size_t count, struct str by,
                 struct err *err)
{
    AUTO(log_end) struct log_txn txn = { 0 };
    struct sha256 digest = sha256_of(text);
    struct buf fields = BUF_ON_STACK(KIB);
    emit_cstr(&fields, "ecosystem", ecosystem);
    emit_int(&fields, "count", (int64_t)count);
    emit_cstr(&fields, "sha256", sha256_hex(&digest).text);
    emit_optional(&fields, "by", by);
    return log_begin(audit, &txn, err) && records_put(txn.loan.db, text, &digest, err) &&
           log_add(&txn, NULL, "names", buf_text(&fields), err) && log_commit(&txn, err);
}

bool audit_trust(struct audit *audit, const char *change, struct str text, size_t count, struct str by,
                 struct err *err)
{
    AUTO(log_end) struct log_txn txn = { 0 };
    struct sha256 digest = sha256_of(text);
    struct buf fields = BUF_ON_STACK(KIB);
    emit_cstr(&fields, "change", change);
    emit_int(&fields, "count", (int64_t)count);
    emit_cstr(&fields, "record", sha256_hex(&digest).text);
    emit_optional(&fields, "by", by);
    return log_begin(audit, &txn, err) && records_put(txn.loan.db, text, &digest, err) &&
           log_add(&txn, NULL, "trust", buf_text(&fields), err) && log_commit(&txn, err);
}

bool audit_advisories(struct audit *audit, const struct advisories_event *event, struct err *err)
{
    AUTO(log_end) struct log_txn txn = { 0 };
    struct buf json = BUF_ON_STACK(ENTRY_MAX);
    struct str fields;
    emit_str(&json, "source", utf8_head(event->source, SOURCE_SHOWN_MAX));
    emit_int(&json, "added", event->added);
    emit_int(&json, "updated", event->updated);
    emit_int(&json, "withdrawn", event->withdrawn);
    emit_int(&json, "unusable", event->unusable);
    emit_optional(&json, "by", event->by);
    return buf_finish(&json, &fields, err) && log_begin(audit, &txn, err) &&
           log_add(&txn, NULL, "advisories", fields, err) && log_commit(&txn, err);
}

static const char *const order_kinds[] = {
    [ORDER_DENY] = "deny",
    [ORDER_FREEZE] = "freeze",
    [ORDER_GRANT] = "grant",
    [ORDER_LIFT] = "lift",
};

bool order_event_kind_named(struct str name, enum order_event_kind *out)
{
    for (size_t i = 0; i < COUNT(order_kinds); i++) {
        if (str_is(name, order_kinds[i])) {
            *out = (enum order_event_kind)i;
            return true;
        }
    }
    return false;
}

static bool add_order_event(struct log_txn *txn, struct order_event *event, struct err *err)
{
    struct buf json = BUF_ON_STACK(ENTRY_MAX);
    struct str fields;
    emit_str(&json, "line", event->line);
    emit_optional(&json, "package", event->package);
    emit_optional(&json, "profile", event->profile);
    emit_optional(&json, "by", event->by);
    emit_optional(&json, "reason", event->reason);
    if (event->kind == ORDER_LIFT)
        emit_int(&json, "order", event->order);
    if (!buf_finish(&json, &fields, err) || !log_add(txn, NULL, order_kinds[event->kind], fields, err))
        return err_wrap(err, "log \"" STR_FMT "\"", STR_ARG(utf8_head(event->line, LINE_SHOWN_MAX)));
    if (event->kind == ORDER_LIFT)
        return order_rows_lift(txn->loan.db, event->order, log_last_index(txn), err);
    event->order = log_last_index(txn);
    return order_rows_insert(
        txn->loan.db,
        &(struct order_row){ .id = event->order, .profile = event->profile, .line = event->line }, err);
}

bool audit_orders(struct audit *audit, struct order_event events[], size_t count, struct err *err)
{
    AUTO(log_end) struct log_txn txn = { 0 };
    if (!log_begin(audit, &txn, err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!add_order_event(&txn, &events[i], err))
            return false;
    return log_announce(&txn, NEWS_OF_POLICY, err);
}

bool audit_check_writable(struct audit *audit, struct err *err)
{
    AUTO(log_end) struct log_txn txn = { 0 };
    return log_begin(audit, &txn, err) &&
           meta_set(txn.loan.db, META_LAST_PROBE, str_from(time_text(txn.now_ms).text), err) &&
           log_commit(&txn, err);
}
