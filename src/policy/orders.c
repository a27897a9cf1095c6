#include "policy/orders.h"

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

bool orders_in_force(struct arena *arena, struct store *store, order_list *out, struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(store, err);
    if (!loan.db)
        return false;
    AUTO(rows_close) struct rows rows = order_rows_select_in_force(loan.db);
    for (struct order_row row; order_rows_next(&rows, &row);) {
        struct order order = { 0 };
        if (!read_order(arena, &row, &order, err) || !LIST_PUSH(arena, out, order, err))
            return err_set(err, ERR_SYSTEM, "order %" PRId64 " in the data folder: %s", row.id, err->text);
    }
    return rows_ok(&rows, err);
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
