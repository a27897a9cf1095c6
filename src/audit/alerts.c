#include "audit/alerts.h"

#include "audit/log_txn.h"
#include "base/emit.h"
#include "base/scan.h"

#define SANDBOXES_ROOM ((size_t)2048) /* which leaves enough for the longest id and purl */

static bool read_alert(struct arena *arena, const struct log_row *row, alert_list *out, struct err *err)
{
    struct alert alert = { .index = row->index };
    struct str entry;
    const struct scan_field fields[] = { { "advisory", &alert.advisory }, { "package", &alert.package } };
    if (!scan_int(scan_get(row->entry, "count"), &alert.count))
        return err_set(err, ERR_MISMATCH, "an alert is damaged; run `sandgate log verify`");
    return arena_copy(arena, row->entry, &entry, err) &&
           scan_texts(arena, entry, fields, COUNT(fields), err) && LIST_PUSH(arena, out, alert, err);
}

static bool alerts_read(struct db *db, struct arena *arena, int64_t from, alert_list *out, struct err *err)
{
    alert_list newest_first = { 0 };
    AUTO(rows_close) struct rows rows = log_rows_select_recent(db, STR_NONE, "alert", LOG_NO_LIMIT);
    for (struct log_row row; log_rows_next(&rows, &row) && row.index >= from;)
        if (!read_alert(arena, &row, &newest_first, err))
            return false;
    while (newest_first.count)
        if (!LIST_PUSH(arena, out, newest_first.items[--newest_first.count], err))
            return false;
    return rows_ok(&rows, err);
}

bool alerts_bookmark(struct store *store, int64_t *from, struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(store, err);
    int64_t indexed;
    return loan.db && arrival_rows_extent(loan.db, &indexed, from, err);
}

bool alerts_since(struct store *store, struct arena *arena, int64_t from, alert_list *out, struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(store, err);
    return loan.db && alerts_read(loan.db, arena, from, out, err);
}

static bool key_of(struct arena *arena, struct str advisory, struct str package, struct str *out,
                   struct err *err)
{
    return arena_printf(arena, out, err, STR_FMT " " STR_FMT, STR_ARG(advisory), STR_ARG(package));
}

static bool read_unread(struct alert_memory *memory, struct db *db, struct err *err)
{
    struct arena *arena = memory->latest.arena;
    alert_list alerts = { 0 };
    if (!alerts_read(db, arena, memory->unread, &alerts, err))
        return false;
    for (size_t i = 0; i < alerts.count; i++) {
        struct alert *alert = &alerts.items[i];
        struct str key;
        if (!key_of(arena, alert->advisory, alert->package, &key, err) ||
            !map_put(&memory->latest, key, alert, err))
            return false;
        memory->unread = alert->index + 1;
    }
    return true;
}

static bool emit_newcomers(struct buf *json, struct db *db, struct str key, int64_t from, int64_t *count,
                           struct err *err)
{
    size_t used = 0;
    AUTO(rows_close) struct rows rows = arrival_rows_select_newcomers(db, key, from);
    emit_array(json, "sandboxes");
    for (*count = 0; rows_next(&rows); ++*count) {
        struct str id = rows_bytes(&rows, 0);
        used += id.len + strlen("\"\",");
        if (used <= SANDBOXES_ROOM)
            emit_str(json, NULL, id);
    }
    emit_array_end(json);
    emit_int(json, "count", *count);
    return rows_ok(&rows, err);
}

bool alerts_raise(struct audit *audit, struct alert_memory *memory, struct str advisory,
                  const struct indexed_release *release, struct err *err)
{
    AUTO(log_end) struct log_txn txn = { 0 };
    struct str package = indexed_release_purl(release), key, fields;
    if (!log_begin(audit, &txn, err) || !read_unread(memory, txn.loan.db, err) ||
        !key_of(txn.arena, advisory, package, &key, err))
        return false;
    if (txn.indexer.extent != txn.indexer.logged_before)
        return err_set(err, ERR_OUTDATED, "the index of deliveries has fallen behind");

    const struct alert *last = map_get(&memory->latest, key);
    struct buf json = BUF_ON_STACK(ENTRY_MAX);
    int64_t count;
    emit_str(&json, "advisory", advisory);
    emit_str(&json, "package", package);
    return emit_newcomers(&json, txn.loan.db, release->key, last ? last->index : 0, &count, err) &&
           (!count || (buf_finish(&json, &fields, err) && log_add(&txn, NULL, "alert", fields, err) &&
                       log_commit(&txn, err)));
}
