#include "audit/audit.h"

#include "base/diag.h"
#include "base/fs.h"
#include "base/thread.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/file.h>

#define SCRATCH_MAX MIB

struct signed_head {
    struct checkpoint checkpoint;
    char note[CHECKPOINT_MAX + 1];
};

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

void audit_advance(struct audit *audit, const struct checkpoint *checkpoint, struct str note)
{
    LOCK(&audit->mutex);
    if (checkpoint->size < audit->newest.checkpoint.size)
        return;
    audit->newest.checkpoint = *checkpoint;
    struct buf copy = buf_fixed(audit->newest.note, sizeof audit->newest.note);
    buf_add(&copy, note);
}

static bool check_not_behind(const struct checkpoint *head, const struct checkpoint *known, struct err *err)
{
    if (head->size > known->size || !known->size ||
        (head->size == known->size && sha256_eq(&head->root, &known->root)))
        return true;
    return err_set(
        err, ERR_MISMATCH,
        "the log has %" PRIu64 " entries and does not continue the %" PRIu64
        " that were signed before. If an older backup was restored on purpose, move the file \"" ANCHOR_FILE
        "\" out of the data folder and start again",
        head->size, known->size);
}

bool audit_read_head(struct audit *audit, struct db *db, struct arena *arena, struct log_head *head,
                     struct merkle_tree *tree, struct err *err)
{
    struct signed_head known = newest_head(audit); /* first, so that the database can only be ahead of it */
    struct checkpoint stated = known.checkpoint;
    if (!log_head_get(db, arena, head, err))
        return false;
    bool is_known = head->checkpoint.len && str_is(head->checkpoint, known.note);
    if (!is_known && !checkpoint_open(head->checkpoint, signer_verifier(audit->signer), 1, &stated, err)) {
        err_wrap(err, "the log's head is not signed by this key (is log_key right?)");
        return err_as(err, ERR_MISMATCH);
    }
    bool restored = merkle_restore(stated.size, head->peaks, tree);
    struct sha256 root = restored ? merkle_root(tree) : (struct sha256){ 0 };
    if (!restored || !sha256_eq(&root, &stated.root))
        return err_set(err, ERR_MISMATCH, "the log's head does not match its checkpoint");
    if (!check_not_behind(&stated, &known.checkpoint, err))
        return false;
    audit_advance(audit, &stated, head->checkpoint);
    return true;
}

bool anchor_read(struct store *store, const struct verifier keys[], size_t count, struct checkpoint *out,
                 struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(SCRATCH_MAX, err);
    const char *path = arena ? path_join(arena, store_dir(store), ANCHOR_FILE, err) : NULL;
    struct str note;
    *out = (struct checkpoint){ 0 };
    if (!path || !fs_read(arena, path, NOTE_MAX, &note, err))
        return err->kind == ERR_NOT_FOUND;
    if (checkpoint_open(note, keys, count, out, err))
        return true;
    err_wrap(err, "%s", path);
    return err_as(err, ERR_MISMATCH);
}

bool audit_anchor(struct audit *audit, struct err *err)
{
    struct signed_head head = newest_head(audit);
    if (head.checkpoint.size <= audit->anchored_size)
        return true;

    /* Under the lock, no process replaces a later anchor with its own earlier one. */
    const char *dir = store_dir(audit->store);
    AUTO(fd_close) int lock = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0 || flock(lock, LOCK_EX) != 0)
        return err_errno(err, "lock %s", dir);
    AUTO(arena_free) struct arena *arena = arena_new(SCRATCH_MAX, err);
    const char *path = arena ? path_join(arena, dir, ANCHOR_FILE, err) : NULL;
    struct checkpoint anchor;
    if (!path || !anchor_read(audit->store, signer_verifier(audit->signer), 1, &anchor, err) ||
        (anchor.size < head.checkpoint.size && !fs_replace(path, str_from(head.note), 0644, err)))
        return false;
    audit->anchored_size = head.checkpoint.size;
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
    struct checkpoint anchor;
    struct merkle_tree tree;
    if (!anchor_read(audit->store, signer_verifier(audit->signer), 1, &anchor, err))
        return false;
    audit->newest.checkpoint = anchor;
    audit->anchored_size = anchor.size;
    return audit_read_head(audit, loan.db, arena, &head, &tree, err);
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
