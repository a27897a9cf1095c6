#include "audit/review_settling.h"

#include "audit/log_txn.h"
#include "base/emit.h"
#include "model/purl.h"

static void emit_subject(struct buf *json, const struct review_item *item)
{
    struct buf purl = BUF_ON_STACK(PURL_TEXT_MAX);
    buf_add_purl(&purl, item->ecosystem.ptr, item->name, STR_NONE);
    emit_int(json, "review", item->id);
    emit_str(json, "package", buf_text(&purl));
    emit_str(json, "rule", item->rule);
}

static void emit_decision(struct buf *json, const struct review_decision *decision)
{
    emit_subject(json, decision->item);
    emit_cstr(json, "decision", review_state_word(decision->state));
    emit_optional(json, "profile", decision->profile);
    emit_optional(json, "range", decision->range);
    emit_optional(json, "by", decision->by);
    emit_str(json, "reason", decision->reason);
    if (!decision->orders.count)
        return;
    emit_array(json, "orders");
    for (size_t i = 0; i < decision->orders.count; i++)
        emit_int(json, NULL, decision->orders.items[i]);
    emit_array_end(json);
}

bool review_decide(struct audit *audit, const struct review_decision *decision, struct err *err)
{
    AUTO(log_end) struct log_txn txn = { 0 };
    struct buf json = BUF_ON_STACK(ENTRY_MAX);
    struct str fields;
    int64_t id = decision->item->id;
    emit_decision(&json, decision);
    if (!buf_finish(&json, &fields, err) || !log_begin(audit, &txn, err) ||
        !log_add(&txn, NULL, REVIEW_DECISION_KIND, fields, err))
        return false;
    for (size_t i = 0; i < decision->cases.count; i++) {
        struct review_case row = decision->cases.items[i];
        row.state = decision->state;
        if (!review_cases_settle(txn.loan.db, &row, err))
            return false;
    }
    return review_entries_add(txn.loan.db, id, REVIEW_DECISION_KIND, log_last_index(&txn), err) &&
           review_items_sum_up(txn.loan.db, id, decision->state, err) && log_commit(&txn, err);
}

static bool find_untouched(struct db *db, const struct review_case *row, int64_t now_ms, bool *out,
                           struct err *err)
{
    AUTO(rows_close) struct rows rows = review_cases_by_key(db, row, now_ms);
    struct review_case held;
    *out = review_cases_next(&rows, &held) && review_is_pending(held.state) && held.count == row->count;
    return rows_ok(&rows, err);
}

static bool announce(struct log_txn *txn, struct review_item item, struct str profile, struct err *err)
{
    struct buf json = BUF_ON_STACK(ENTRY_MAX);
    struct str fields;
    emit_subject(&json, &item);
    emit_str(&json, "profile", profile);
    emit_cstr(&json, "review_event", review_opening_event(&item));
    if (!buf_finish(&json, &fields, err) || !log_add(txn, NULL, "escalate", fields, err))
        return false;
    item.raised = item.announced = log_last_index(txn);
    return review_items_put(txn->loan.db, &item, err);
}

bool review_revise(struct audit *audit, struct arena *arena, const struct review_case *row, struct err *err)
{
    AUTO(log_end) struct log_txn txn = { 0 };
    struct review before;
    bool is_untouched = false;
    if (!log_begin(audit, &txn, err) || !find_untouched(txn.loan.db, row, txn.now_ms, &is_untouched, err))
        return false;
    if (!is_untouched)
        return true;
    if (!review_read_brief(txn.loan.db, arena, row->item, txn.now_ms, &before, err))
        return false;
    bool opens = row->state == REVIEW_OPEN && before.item.state != REVIEW_OPEN;
    enum review_state settled = review_is_pending(row->state) ? REVIEW_AGED : row->state;
    return (!opens || announce(&txn, before.item, row->profile, err)) &&
           review_cases_settle(txn.loan.db, row, err) &&
           review_items_sum_up(txn.loan.db, row->item, settled, err) && log_commit(&txn, err);
}

static bool read_ids(struct rows query, struct arena *arena, review_id_list *out, struct err *err)
{
    AUTO(rows_close) struct rows rows = query;
    while (rows_next(&rows))
        if (!LIST_PUSH(arena, out, rows_int(&rows, 0), err))
            return false;
    return rows_ok(&rows, err);
}

bool review_list_pending(struct store *store, struct arena *arena, int64_t now_ms, review_id_list *out,
                         struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(store, err);
    return loan.db && read_ids(review_ids_pending(loan.db, now_ms), arena, out, err);
}

static bool forget_if_idle(struct db *db, struct arena *arena, int64_t id, int64_t now_ms, struct err *err)
{
    struct review review;
    if (!db_begin(db, err))
        return false;
    bool ok = review_read_brief(db, arena, id, now_ms, &review, err)
                  ? review.item.last_ms >= now_ms - REVIEW_KEPT_MS || review_items_forget(db, id, err)
                  : err->kind == ERR_NOT_FOUND;
    return ok && db_commit(db, err);
}

/* A transaction each, so that no delivery waits for long. */
bool review_forget_idle(struct store *store, struct arena *arena, int64_t now_ms, struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(store, err);
    review_id_list ids = { 0 };
    bool ok = loan.db && read_ids(review_ids_idle(loan.db, now_ms - REVIEW_KEPT_MS), arena, &ids, err);
    for (size_t i = 0; ok && i < ids.count; i++)
        ok = forget_if_idle(loan.db, arena, ids.items[i], now_ms, err);
    return ok;
}
