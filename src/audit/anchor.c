#include "audit/anchor.h"

#include "base/emit.h"
#include "base/encoding.h"
#include "base/fs.h"
#include "base/scan.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define DRAFT_FILE ANCHOR_FILE ".new"
#define ANCHOR_MAX (8 * KIB)
#define SCRATCH_MAX (16 * MIB)

bool signed_head_parse(struct str note, struct str peaks, struct signed_head *out, struct err *err)
{
    struct checkpoint stated;
    struct str origin;
    if (!checkpoint_peek(note, &origin, &stated, err))
        return err_as(err, ERR_MISMATCH);
    struct buf copy = buf_fixed(out->note, sizeof out->note);
    buf_add(&copy, note);
    bool restored = !copy.failure && merkle_restore(stated.size, peaks, &out->tree);
    struct sha256 root = restored ? merkle_root(&out->tree) : (struct sha256){ 0 };
    return (restored && sha256_eq(&root, &stated.root)) ||
           err_set(err, ERR_MISMATCH, "the tree is not the one that is signed");
}

static bool does_not_verify(const char *dir, struct err *err)
{
    return err_set(err, ERR_MISMATCH,
                   "%s/" ANCHOR_FILE
                   " does not verify (%s); if the key is right and the file is damaged, move it away",
                   dir, err->text);
}

bool anchor_read(const char *dir, struct signed_head *out, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(SCRATCH_MAX, err);
    const char *path = arena ? path_join(arena, dir, ANCHOR_FILE, err) : NULL;
    struct str json, note, base64;
    *out = (struct signed_head){ 0 };
    if (!path || !fs_read(arena, path, ANCHOR_MAX, &json, err))
        return err->kind == ERR_NOT_FOUND;

    char peaks[sizeof out->tree.peaks];
    size_t size;
    if (scan_document(json, &json, err) && scan_text(arena, scan_get(json, "checkpoint"), &note, err) &&
        scan_text(arena, scan_get(json, "peaks"), &base64, err) &&
        (base64_decode(base64, peaks, sizeof peaks, &size) ||
         err_set(err, ERR_INVALID, "its peaks are damaged")) &&
        signed_head_parse(note, (struct str){ peaks, size }, out, err))
        return true;
    return does_not_verify(dir, err);
}

bool anchor_check(const char *dir, const struct signed_head *anchor, const struct keyring *ring,
                  struct err *err)
{
    struct checkpoint stated;
    return !*anchor->note || keyring_open(ring, str_from(anchor->note), &stated, err) ||
           does_not_verify(dir, err);
}

/* One name for the draft is safe under the lock, and a crash then leaves no more than one behind. */
static bool write_anchor(int dir, const struct signed_head *head, struct err *err)
{
    struct str peaks = merkle_peaks(&head->tree), text;
    struct buf base64 = BUF_ON_STACK(ANCHOR_MAX), json = BUF_ON_STACK(ANCHOR_MAX);
    buf_add_base64(&base64, peaks.ptr, peaks.len);
    emit_object(&json, NULL);
    emit_cstr(&json, "checkpoint", head->note);
    emit_str(&json, "peaks", buf_text(&base64));
    emit_object_end(&json);
    buf_addc(&json, '\n');
    AUTO(fd_close) int fd = openat(dir, DRAFT_FILE, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
    if (fd < 0)
        return err_errno(err, "create " DRAFT_FILE);
    return buf_finish(&json, &text, err) && fd_write(fd, text, err) &&
           ((fsync(fd) == 0 && renameat(dir, DRAFT_FILE, dir, ANCHOR_FILE) == 0) ||
            err_errno(err, "write " ANCHOR_FILE));
}

/* The hand-overs are read only for an anchor that is not by `key`, which is rare. */
static bool check_is_ours(const char *dir, struct db *db, const struct verifier *key,
                          const struct signed_head *anchor, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(SCRATCH_MAX, err);
    struct keyring ring = { .arena = arena };
    return arena && keyring_trust(&ring, key, 1, err) &&
           (anchor_check(dir, anchor, &ring, err) ||
            (keyring_of_log(&ring, db, key, err) && anchor_check(dir, anchor, &ring, err)));
}

bool anchor_advance(const char *dir, struct db *db, const struct verifier *key,
                    const struct signed_head *head, struct err *err)
{
    /* Under the lock, no process replaces a later anchor with its own earlier one. */
    AUTO(fd_close) int lock = -1;
    struct signed_head anchor;
    return fs_lock(dir, &lock, err) && anchor_read(dir, &anchor, err) &&
           check_is_ours(dir, db, key, &anchor, err) &&
           (anchor.tree.size >= head->tree.size || write_anchor(lock, head, err));
}
