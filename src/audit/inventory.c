#include "audit/inventory.h"

#include "audit/entry.h"
#include "base/emit.h"
#include "base/merkle.h"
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

static bool get_record(struct arena *arena, const struct record_source *records, struct str digest,
                       struct str *out, struct err *err)
{
    return !digest.len || (scan_text(arena, digest, &digest, err) &&
                           records->get(records->context, arena, digest, out, err));
}

static bool get_records(struct arena *arena, const struct record_source *records, struct str record,
                        struct str inspection, struct delivered *file, struct err *err)
{
    return (record.len || err_set(err, ERR_MISMATCH, "a delivery names no record")) &&
           get_record(arena, records, record, &file->record, err) &&
           get_record(arena, records, inspection, &file->inspection, err);
}

static bool keep_abridged(struct arena *arena, struct delivered *file, struct err *err)
{
    struct buf json = buf_start(arena, file->record.len + 2);
    struct scan_member member;
    emit_object(&json, NULL);
    for (struct scan scan = scan_object(file->record); scan_member(&scan, &member);)
        if (!str_is(member.name, "dependencies") || member.value.len <= INVENTORY_SMALL_RECORD)
            emit_json(&json, NULL, member.text);
    emit_object_end(&json);
    file->inspection_is_dropped = file->inspection.len > INVENTORY_SMALL_RECORD;
    return buf_finish(&json, &file->record, err) &&
           arena_copy(arena, file->inspection_is_dropped ? STR_NONE : file->inspection, &file->inspection,
                      err);
}

static bool read_records(struct inventory *inventory, const struct record_source *records, struct str record,
                         struct str inspection, struct delivered *file, struct err *err)
{
    if (inventory->record_bytes < INVENTORY_RECORDS_MAX) {
        bool ok = get_records(inventory->arena, records, record, inspection, file, err);
        inventory->record_bytes += file->record.len + file->inspection.len;
        return ok;
    }
    AUTO(arena_free) struct arena *scratch = arena_new(INVENTORY_RECORDS_MAX, err);
    return scratch && get_records(scratch, records, record, inspection, file, err) &&
           keep_abridged(inventory->arena, file, err);
}

static bool read_delivery(struct inventory *inventory, const struct record_source *records, struct str entry,
                          struct err *err)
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
    return read_records(inventory, records, record, inspection, &file, err) &&
           LIST_PUSH(arena, &inventory->files, file, err);
}

/* Reuses the memory, since a sandbox may have millions of entries. */
static bool keep_time(struct inventory *inventory, struct str time, struct err *err)
{
    if (!time.len || time.len != inventory->last_time.len)
        return arena_copy(inventory->arena, time, &inventory->last_time, err);
    memcpy((char *)inventory->last_time.ptr, time.ptr, time.len);
    return true;
}

static bool read_entry(struct inventory *inventory, const struct record_source *records,
                       const struct log_row *row, struct err *err)
{
    if (row->seq != inventory->last_seq + 1)
        return err_set(err, ERR_MISMATCH, "entry %" PRId64 " of sandbox " STR_FMT " is missing",
                       inventory->last_seq + 1, STR_ARG(inventory->sandbox));
    inventory->last_index = row->index;
    inventory->last_seq = row->seq;
    inventory->history = sha256_of_parts((struct str[]){ sha256_bytes(&inventory->history), row->leaf }, 2);
    inventory->refusals += str_is(row->kind, "refuse");
    if (!keep_time(inventory, scan_get(row->entry, "time"), err))
        return false;
    if (str_is(row->kind, "open") || str_is(row->kind, "update"))
        return arena_copy(inventory->arena, row->entry, &inventory->state, err);
    return !str_is(row->kind, "deliver") || read_delivery(inventory, records, row->entry, err);
}

bool inventory_add(struct inventory *inventory, struct str entry, const struct record_source *records,
                   struct err *err)
{
    struct sha256 leaf = merkle_leaf(entry);
    struct log_row row = { .leaf = sha256_bytes(&leaf), .entry = entry };
    struct str index, seq;
    const struct scan_field fields[] = {
        { "index", &index }, { "seq", &seq }, { "kind", &row.kind }, { "sandbox", &row.sandbox }
    };
    scan_fields(entry, fields, COUNT(fields));
    if (!scan_text(inventory->arena, row.kind, &row.kind, err) ||
        !scan_text(inventory->arena, row.sandbox, &row.sandbox, err))
        return false;
    if (!scan_int(index, &row.index) || !scan_int(seq, &row.seq) || !str_eq(row.sandbox, inventory->sandbox))
        return err_set(err, ERR_MISMATCH, "an entry is not one of sandbox " STR_FMT,
                       STR_ARG(inventory->sandbox));
    inventory->sealed = inventory->sealed || str_is(row.kind, "sbom");
    return inventory->sealed || read_entry(inventory, records, &row, err);
}

bool inventory_check_opened(const struct inventory *inventory, struct err *err)
{
    return inventory->state.len ||
           err_set(err, ERR_MISMATCH, "sandbox " STR_FMT " has no entries", STR_ARG(inventory->sandbox));
}

static bool get_stored_record(void *db, struct arena *arena, struct str digest_hex, struct str *body,
                              struct err *err)
{
    return records_get(db, arena, digest_hex, body, err);
}

bool inventory_catch_up(struct inventory *inventory, struct db *db, struct err *err)
{
    const struct record_source records = { get_stored_record, db };
    AUTO(rows_close)
    struct rows rows = log_rows_select(db, inventory->sandbox, inventory->last_index, LOG_NO_LIMIT);
    for (struct log_row row; log_rows_next(&rows, &row) && !str_is(row.kind, "sbom");) {
        struct sha256 leaf;
        if (!entry_check_row(&row, &leaf, err))
            return err_wrap(err, "entry %" PRId64, row.index);
        if (!read_entry(inventory, &records, &row, err))
            return false;
    }
    return rows_ok(&rows, err) && inventory_check_opened(inventory, err);
}
