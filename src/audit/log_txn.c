#include "audit/log_txn.h"

#include "audit/tree_hashes.h"
#include "base/emit.h"
#include "store/news.h"

#define TXN_MEMORY_MAX (16 * MIB)

bool log_begin(struct audit *audit, struct log_txn *txn, struct err *err)
{
    txn->audit = audit;
    txn->sandboxes.arena = txn->arena = arena_new(TXN_MEMORY_MAX, err);
    txn->loan = store_borrow(audit_store(audit), err);
    struct log_head head;
    if (!txn->arena || !txn->loan.db || !db_begin(txn->loan.db, err) ||
        !audit_read_head(audit, txn->loan.db, txn->arena, &head, &txn->tree, err))
        return false;
    txn->size_before = txn->tree.size;
    txn->now_ms = audit_now(audit);
    txn->signer = audit_current_signer(audit, txn->loan.db, err);
    return txn->signer && indexer_begin(&txn->indexer, txn->loan.db, txn->arena, err);
}

void log_end_p(struct log_txn *txn)
{
    store_return_p(&txn->loan);
    arena_free(txn->arena);
}

struct sandbox *log_sandbox(struct log_txn *txn, struct str id, struct err *err)
{
    struct sandbox *sandbox = map_get(&txn->sandboxes, id);
    if (sandbox)
        return sandbox;
    sandbox = ARENA_NEW(txn->arena, struct sandbox, 1, err);
    if (!sandbox || !sandbox_rows_by_id(txn->loan.db, txn->arena, id, sandbox, err) ||
        !map_put(&txn->sandboxes, sandbox->id, sandbox, err))
        return NULL;
    return sandbox;
}

bool log_read_sandboxes(struct log_txn *txn, const struct str ids[], size_t count, struct err *err)
{
    sandbox_list found = { 0 };
    if (count && !sandbox_rows_by_ids(txn->loan.db, txn->arena, ids, count, &found, err))
        return false;
    for (size_t i = 0; i < found.count; i++)
        if (!map_get(&txn->sandboxes, found.items[i].id) &&
            !map_put(&txn->sandboxes, found.items[i].id, &found.items[i], err))
            return false;
    return true;
}

static void emit_entry(struct buf *json, const struct log_row *row, int64_t now_ms, struct str fields)
{
    emit_object(json, NULL);
    emit_int(json, "v", ENTRY_VERSION);
    emit_int(json, "index", row->index);
    emit_str(json, "kind", row->kind);
    emit_time(json, "time", now_ms);
    if (row->sandbox.len) {
        emit_str(json, "sandbox", row->sandbox);
        emit_int(json, "seq", row->seq);
    }
    emit_json(json, NULL, fields);
    emit_object_end(json);
}

bool log_add(struct log_txn *txn, struct sandbox *sandbox, const char *kind, struct str fields,
             struct err *err)
{
    struct log_row row = { .index = (int64_t)txn->tree.size, .kind = str_from(kind) };
    if (sandbox) {
        if (sandbox->closed_ms)
            return err_set(err, ERR_DENIED, "sandbox " STR_FMT " is closed", STR_ARG(sandbox->id));
        row.sandbox = sandbox->id;
        row.seq = sandbox->entries + 1;
    }
    struct buf json = BUF_ON_STACK(ENTRY_MAX);
    emit_entry(&json, &row, txn->now_ms, fields);
    if (!buf_finish(&json, &row.entry, err))
        return err_wrap(err, "log a %s entry", kind);

    struct sha256 leaf = merkle_leaf(row.entry);
    row.leaf = sha256_bytes(&leaf);
    if (!log_rows_insert(txn->loan.db, &row, err) || !indexer_add(&txn->indexer, &row, err) ||
        !tree_hashes_append(txn->loan.db, &txn->tree, &leaf, err))
        return false;
    if (sandbox)
        sandbox->entries = row.seq;
    return true;
}

bool log_announce(struct log_txn *txn, enum news news, struct err *err)
{
    struct store *store = audit_store(txn->audit);
    struct db *db = txn->loan.db;
    const struct sandbox *sandbox;
    for (size_t at = 0; (sandbox = map_next(&txn->sandboxes, &at));)
        if (!sandbox_rows_update_counts(db, sandbox, err))
            return false;
    if (txn->tree.size == txn->size_before)
        return news_commit(store, db, news, err);

    struct checkpoint checkpoint = { .size = txn->tree.size, .root = merkle_root(&txn->tree) };
    struct buf note = BUF_ON_STACK(CHECKPOINT_MAX);
    if (!checkpoint_sign(txn->signer, &checkpoint, &note, err))
        return false;
    struct verifier key = *signer_verifier(txn->signer); /* which lasts only until the commit */
    struct log_head head = { (int64_t)checkpoint.size, merkle_peaks(&txn->tree), buf_text(&note) };
    if (!indexer_finish(&txn->indexer, err) || !log_head_set(db, &head, err) ||
        !news_commit(store, db, news, err))
        return false;
    audit_advance(txn->audit, &txn->tree, head.checkpoint, &key);
    return true;
}

bool log_commit(struct log_txn *txn, struct err *err)
{
    return log_announce(txn, NO_NEWS, err);
}
