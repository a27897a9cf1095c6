#include "audit/inventory.h"

#include "audit/entry.h"
#include "base/scan.h"
#include "store/log_rows.h"
#include "store/records.h"

#include <inttypes.h>

bool delivered_is_stripped(const struct delivered *file)
{
    return scan_get(file->entry, "original_sha256").len;
}

struct inventory inventory_start(struct arena *arena, struct str sandbox)
{
    return (
        struct inventory){ .arena = arena, .sandbox = sandbox, .last_index = LOG_START, .seen.arena = arena };
}

/* Says in `first` whether the key is new. */
static bool remember(struct inventory *inventory, struct str *key, bool *first, struct err *err)
{
    *first = !map_get(&inventory->seen, *key);
    return !*first ||
           (arena_copy(inventory->arena, *key, key, err) && map_put(&inventory->seen, *key, inventory, err));
}

static bool read_record(struct inventory *inventory, struct db *db, struct str digest, struct str *out,
                        struct err *err)
{
    return scan_text(inventory->arena, digest, &digest, err) &&
           records_get(db, inventory->arena, digest, out, err);
}

static bool read_delivery(struct inventory *inventory, struct db *db, struct str entry, struct err *err)
{
    struct arena *arena = inventory->arena;
    struct delivered file = { 0 };
    struct str policy, record, inspection;
    const struct scan_field fields[] = {
        { "package", &file.package },           { "sha256", &file.sha256 }, { "flags", &file.flags },
        { "would_refuse", &file.would_refuse }, { "policy", &policy },      { "record", &record },
        { "inspection", &inspection },
    };
    scan_fields(entry, fields, COUNT(fields));

    bool first;
    if (!remember(inventory, &policy, &first, err) ||
        (first && !LIST_PUSH(arena, &inventory->policies, policy, err)))
        return false;
    struct sha256 identity = sha256_of_parts((struct str[]){ file.package, file.sha256 }, 2);
    struct str key = sha256_bytes(&identity);
    if (!remember(inventory, &key, &first, err))
        return false;
    if (!first)
        return true;
    if (!arena_copy(arena, entry, &file.entry, err))
        return false;
    scan_fields(file.entry, fields, COUNT(fields));
    return read_record(inventory, db, record, &file.record, err) &&
           (!inspection.len || read_record(inventory, db, inspection, &file.inspection, err)) &&
           LIST_PUSH(arena, &inventory->files, file, err);
}

static bool read_entry(struct inventory *inventory, struct db *db, const struct log_row *row, struct err *err)
{
    struct sha256 leaf;
    if (!entry_check_row(row, &leaf, err))
        return err_wrap(err, "entry %" PRId64, row->index);
    if (row->seq != inventory->last_seq + 1)
        return err_set(err, ERR_MISMATCH, "entry %" PRId64 " of sandbox " STR_FMT " is missing",
                       inventory->last_seq + 1, STR_ARG(inventory->sandbox));
    inventory->last_index = row->index;
    inventory->last_seq = row->seq;
    inventory->history = sha256_of_parts((struct str[]){ sha256_bytes(&inventory->history), row->leaf }, 2);
    inventory->refusals += str_is(row->kind, "refuse");
    if (str_is(row->kind, "open") || str_is(row->kind, "update"))
        return arena_copy(inventory->arena, row->entry, &inventory->state, err);
    return !str_is(row->kind, "deliver") || read_delivery(inventory, db, row->entry, err);
}

static bool read_last_time(struct inventory *inventory, struct db *db, struct err *err)
{
    AUTO(rows_close) struct rows rows = log_rows_select(db, inventory->sandbox, inventory->last_index - 1, 1);
    struct log_row row = { 0 };
    log_rows_next(&rows, &row);
    return rows_ok(&rows, err) &&
           arena_copy(inventory->arena, scan_get(row.entry, "time"), &inventory->last_time, err);
}

static bool read_new_entries(struct inventory *inventory, struct db *db, struct err *err)
{
    AUTO(rows_close)
    struct rows rows = log_rows_select(db, inventory->sandbox, inventory->last_index, LOG_NO_LIMIT);
    for (struct log_row row; log_rows_next(&rows, &row) && !str_is(row.kind, "sbom");)
        if (!read_entry(inventory, db, &row, err))
            return false;
    return rows_ok(&rows, err);
}

bool inventory_catch_up(struct inventory *inventory, struct db *db, struct err *err)
{
    if (!read_new_entries(inventory, db, err))
        return false;
    if (!inventory->state.len)
        return err_set(err, ERR_MISMATCH, "sandbox " STR_FMT " has no entries", STR_ARG(inventory->sandbox));
    return read_last_time(inventory, db, err);
}
