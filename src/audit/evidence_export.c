#include "audit/evidence_export.h"

#include "audit/entry.h"
#include "audit/evidence_check.h"
#include "audit/evidence_sbom.h"
#include "audit/evidence_scope.h"
#include "audit/log_tiles.h"
#include "audit/render.h"
#include "base/text.h"
#include "store/records.h"
#include "store/sandbox_rows.h"

#include <inttypes.h>

struct export
{
    struct evidence *evidence;
    struct db *db;
};

static bool read_entries(struct evidence *evidence, struct db *db, const struct sandbox *sandbox,
                         struct err *err)
{
    AUTO(rows_close) struct rows rows = log_rows_select(db, sandbox->id, LOG_START, LOG_NO_LIMIT);
    for (struct log_row row; log_rows_next(&rows, &row);) {
        struct proven_entry entry = { .index = row.index };
        struct sha256 leaf;
        if (!entry_check_row(&row, &leaf, err))
            return err_wrap(err, "entry %" PRId64, row.index);
        if (!arena_copy(evidence->arena, row.entry, &entry.text, err) ||
            !evidence_add_entry(evidence, &evidence->entries, entry, err))
            return false;
    }
    return rows_ok(&rows, err) &&
           ((int64_t)evidence->entries.count >= MAX(sandbox->entries, 1) ||
            err_set(err, ERR_MISMATCH, "entries of sandbox " STR_FMT " are missing", STR_ARG(sandbox->id)));
}

static bool read_gate_entries(struct evidence *evidence, struct db *db, struct err *err)
{
    return evidence_select_gate_entries(evidence, db, err) &&
           (evidence->gate_entries.count <= EVIDENCE_ENTRIES_MAX ||
            err_set(err, ERR_TOO_BIG, "evidence holds at most %d entries of the gate", EVIDENCE_ENTRIES_MAX));
}

static bool prove(struct arena *arena, struct tile_tree *tree, proven_entries *list, struct err *err)
{
    for (size_t i = 0; i < list->count; i++) {
        struct proven_entry *entry = &list->items[i];
        struct proof proof;
        if (!tile_tree_prove_inclusion(tree, (uint64_t)entry->index, tile_tree_head(tree)->size, &proof,
                                       err) ||
            !proof_keep(arena, proof_hashes(&proof), &entry->proof, err))
            return err_wrap(err, "entry %" PRId64, entry->index);
    }
    return true;
}

static bool fetch_record(void *context, const struct proven_entry *entry, struct str digest, struct err *err)
{
    const struct export *export = context;
    struct str text;
    if (map_get(&export->evidence->records_by_digest, digest))
        return true;
    if (!records_get(export->db, export->evidence->arena, digest, &text, err))
        return err_wrap(err, "entry %" PRId64, entry->index);
    if (!utf8_is_valid(text))
        return err_set(err, ERR_MISMATCH, "record " STR_FMT " is not UTF-8", STR_ARG(digest));
    return evidence_add_record(export->evidence, digest, text, err);
}

static bool read_sbom(struct evidence *evidence, struct db *db, struct err *err)
{
    const struct proven_entry *seal = evidence_seal(evidence);
    if (seal)
        return records_get(db, evidence->arena, entry_word(seal->text, "sha256"), &evidence->sbom, err);
    struct inventory inventory;
    return evidence_inventory(evidence, &inventory, err) &&
           sbom_render(evidence->arena, &inventory, SBOM_CYCLONEDX, SBOM_RENDERER, &evidence->sbom, err);
}

bool evidence_export(struct store *store, struct arena *arena, struct str id, struct evidence *out,
                     bool *is_closed, struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(store, err);
    struct sandbox sandbox;
    if (!loan.db || !log_check_anchor(loan.db, store_dir(store), err) || !db_begin_snapshot(loan.db, err) ||
        !sandbox_rows_by_id(loan.db, arena, id, &sandbox, err))
        return false;
    struct evidence evidence = evidence_start(arena);
    evidence.sandbox = sandbox.id;
    struct tile_tree *tree = log_tree_open(loan.db, arena, &evidence.checkpoint, err);
    struct findings findings;
    if (!tree || !read_entries(&evidence, loan.db, &sandbox, err) ||
        !read_gate_entries(&evidence, loan.db, err) || !prove(arena, tree, &evidence.entries, err) ||
        !prove(arena, tree, &evidence.gate_entries, err) ||
        !evidence_visit_named(&evidence, fetch_record, &(struct export){ &evidence, loan.db }, err) ||
        !read_sbom(&evidence, loan.db, err) ||
        !evidence_check_contents(&evidence, tile_tree_head(tree), !sandbox.closed_ms, &findings, err))
        return false;
    *out = evidence;
    *is_closed = findings.is_closed;
    return true;
}
