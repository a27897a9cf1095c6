#include "policy/orders.h"

#include "base/clock.h"
#include "base/scan.h"
#include "store/order_rows.h"

#include <inttypes.h>

static bool read_order(struct arena *arena, const struct order_row *row, struct order *out, struct err *err)
{
    struct str line;
    struct entry *entry = NULL;
    if (!arena_copy(arena, row->profile, &out->profile, err) || !arena_copy(arena, row->line, &line, err) ||
        !entry_parse(arena, line, &entry, err))
        return false;
    if (!entry)
        return err_set(err, ERR_INVALID, "it is empty");
    entry->line = row->id;
    out->entry = entry;
    return true;
}

static bool read_orders(struct arena *arena, struct db *db, order_list *out, struct err *err)
{
    AUTO(rows_close) struct rows rows = order_rows_select_in_force(db);
    for (struct order_row row; order_rows_next(&rows, &row);) {
        struct order order = { 0 };
        if (!read_order(arena, &row, &order, err) || !LIST_PUSH(arena, out, order, err))
            return err_set(err, ERR_SYSTEM, "order %" PRId64 " in the data folder: %s", row.id, err->text);
    }
    return rows_ok(&rows, err);
}

bool orders_in_force(struct arena *arena, struct store *store, order_list *out, struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(store, err);
    return loan.db && read_orders(arena, loan.db, out, err);
}

static bool read_origin(struct arena *arena, struct str logged, struct order *order, struct err *err)
{
    struct str time;
    if (!arena_copy(arena, logged, &logged, err) ||
        !scan_text(arena, scan_get(logged, "by"), &order->by, err) ||
        !scan_text(arena, scan_get(logged, "time"), &time, err))
        return false;
    return time_parse(time, &order->given_ms) ||
           err_set(err, ERR_MISMATCH, "the entry of order %" PRId64 " has no time; run `sandgate log verify`",
                   order->entry->line);
}

bool orders_with_origins(struct arena *arena, struct store *store, order_list *out, struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(store, err);
    if (!loan.db || !db_begin_snapshot(loan.db, err) || !read_orders(arena, loan.db, out, err))
        return false;
    AUTO(rows_close) struct rows rows = order_rows_select_origins(loan.db);
    for (size_t i = 0; i < out->count; i++) {
        struct order *order = &out->items[i];
        if (!rows_next(&rows) || rows_int(&rows, 0) != order->entry->line)
            return rows_ok(&rows, err) &&
                   err_set(err, ERR_MISMATCH, "order %" PRId64 " is not in the log", order->entry->line);
        if (!read_origin(arena, rows_bytes(&rows, 1), order, err))
            return false;
    }
    return true;
}

const struct allowlist *orders_load(struct arena *arena, struct store *store, struct str profile,
                                    struct err *err)
{
    order_list orders = { 0 };
    entry_list entries = { 0 };
    if (!orders_in_force(arena, store, &orders, err))
        return NULL;
    for (size_t i = 0; i < orders.count; i++)
        if (order_holds_in(&orders.items[i], profile) &&
            !LIST_PUSH(arena, &entries, orders.items[i].entry, err))
            return NULL;
    return allowlist_of(arena, entries, err);
}

bool orders_revision(struct store *store, int64_t *out, struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(store, err);
    return loan.db && order_rows_revision(loan.db, out, err);
}
