#include "audit/audit.h"

#include "audit/tree_hashes.h"
#include "base/diag.h"

#include "base/thread.h"

#include <inttypes.h>
#include <stdlib.h>

#define SCRATCH_MAX MIB

struct audit {
    struct store *store;
    struct signer *signer;
    const struct clock *clock;
    _Atomic uint64_t anchored_size;

    pthread_mutex_t mutex;
    struct signed_head newest;
};

struct store *audit_store(struct audit *audit)
{
    return audit->store;
}

const struct signer *audit_signer(const struct audit *audit)
{
    return audit->signer;
}

int64_t audit_now(const struct audit *audit)
{
    return clock_now(audit->clock);
}

static struct signed_head newest_head(struct audit *audit)
{
    LOCK(&audit->mutex);
    return audit->newest;
}

void audit_advance(struct audit *audit, const struct merkle_tree *tree, struct str note)
{
    LOCK(&audit->mutex);
    if (tree->size < audit->newest.tree.size)
        return;
    audit->newest.tree = *tree;
    struct buf copy = buf_fixed(audit->newest.note, sizeof audit->newest.note);
    buf_add(&copy, note);
}

/* Appends to the tree that we know what others have logged since, which must give the tree that they signed.
 */
static bool check_continues(struct db *db, struct merkle_tree known, const struct merkle_tree *head,
                            struct err *err)
{
    uint64_t known_size = known.size;
    if (!known_size)
        return true;
    int64_t added = head->size > known_size ? (int64_t)(head->size - known_size) : 0;
    AUTO(rows_close) struct rows rows = log_rows_select(db, STR_NONE, (int64_t)known_size - 1, added);
    for (struct log_row row; log_rows_next(&rows, &row);) {
        struct sha256 leaf = merkle_leaf(row.entry);
        merkle_append(&known, &leaf);
    }
    if (!rows_ok(&rows, err))
        return false;
    return (known.size == head->size && str_eq(merkle_peaks(&known), merkle_peaks(head))) ||
           err_set(err, ERR_MISMATCH,
                   "the log's %" PRIu64 " entries do not continue the %" PRIu64
                   " that were signed before. If a backup was restored on purpose, move " ANCHOR_FILE
                   " out of the data folder and start again",
                   head->size, known_size);
}

bool audit_read_head(struct audit *audit, struct db *db, struct arena *arena, struct log_head *head,
                     struct merkle_tree *tree, struct err *err)
{
    struct signed_head known = newest_head(audit); /* first, so that the database can only be ahead of it */
    if (!log_head_get(db, arena, head, err))
        return false;
    if (head->checkpoint.len && str_is(head->checkpoint, known.note)) {
        *tree = known.tree;
        return true;
    }
    struct signed_head stored;
    if (!signed_head_open(head->checkpoint, head->peaks, signer_verifier(audit->signer), 1, &stored, err))
        return err_wrap(err, "the log's head does not verify with the key at log_key");
    if (!check_continues(db, known.tree, &stored.tree, err))
        return false;
    *tree = stored.tree;
    audit_advance(audit, tree, head->checkpoint);
    return true;
}

bool audit_anchor(struct audit *audit, struct err *err)
{
    struct signed_head head = newest_head(audit);
    if (head.tree.size <= audit->anchored_size)
        return true;
    if (!anchor_advance(store_dir(audit->store), signer_verifier(audit->signer), &head, err))
        return false;
    audit->anchored_size = head.tree.size;
    return true;
}

static bool sign_empty_log(struct audit *audit, struct db *db, struct arena *arena, struct err *err)
{
    struct log_head head;
    if (!db_begin(db, err) || !log_head_get(db, arena, &head, err))
        return false;
    if (!head.checkpoint.len) {
        struct checkpoint empty = { .root = merkle_root(&(struct merkle_tree){ 0 }) };
        struct buf note = BUF_ON_STACK(CHECKPOINT_MAX);
        if (!checkpoint_sign(audit->signer, &empty, &note, err) ||
            !log_head_set(db, &(struct log_head){ .checkpoint = buf_text(&note) }, err))
            return false;
    }
    return db_commit(db, err);
}

static bool open_log(struct audit *audit, const char *key_path, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(SCRATCH_MAX, err);
    AUTO(store_return) struct loan loan = store_borrow(audit->store, err);
    struct log_head head;
    if (!arena || !loan.db || !log_head_get(loan.db, arena, &head, err))
        return false;
    bool is_new = !head.checkpoint.len;
    audit->signer = signer_open(key_path, is_new, err);
    if (!audit->signer && err->kind == ERR_NOT_FOUND)
        return err_set(err, ERR_INVALID, "the key that signs this log is not at %s; set log_key to its place",
                       key_path);
    if (!audit->signer || (is_new && !sign_empty_log(audit, loan.db, arena, err)))
        return false;

    /* The anchor is read first, so that it is a floor for the head even while others write. */
    struct signed_head anchor;
    struct merkle_tree tree;
    if (!anchor_read(store_dir(audit->store), signer_verifier(audit->signer), 1, &anchor, err))
        return false;
    audit->newest = anchor;
    audit->anchored_size = anchor.tree.size;
    if (!audit_read_head(audit, loan.db, arena, &head, &tree, err))
        return false;
    if (!tree_hashes_catch_up(loan.db, &tree, err)) /* without them, proofs are only slower */
        DIAG(DIAG_WARNING, "tree-hashes-not-stored", { "error", str_from(err->text) });
    return true;
}

struct audit *audit_open(struct store *store, const char *key_path, const struct clock *clock,
                         struct err *err)
{
    AUTO(audit_free) struct audit *audit = malloc(sizeof *audit);
    if (!audit) {
        err_no_memory(err);
        return NULL;
    }
    *audit = (struct audit){ .store = store, .clock = clock, .mutex = PTHREAD_MUTEX_INITIALIZER };
    return open_log(audit, key_path, err) ? TAKE(audit) : NULL;
}

void audit_free(struct audit *audit)
{
    if (!audit)
        return;
    struct err err;
    if (!audit_anchor(audit, &err))
        DIAG(DIAG_WARNING, "anchor-failed", { "error", str_from(err.text) });
    signer_free(audit->signer);
    free(audit);
}
