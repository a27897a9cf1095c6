#include "audit/backup.h"
#include "base/fs.h"

#include <unistd.h>

struct restore {
    struct arena *arena;
    const char *backup, *data, *draft;
    const struct backup_manifest *manifest;
};

static bool is_same(const struct backup_file *a, const struct backup_file *b)
{
    return a->size == b->size && sha256_eq(&a->sha256, &b->sha256);
}

/* A journal that was left behind would be played into the restored database. */
static bool check_holds_no_log(const struct restore *restore, struct err *err)
{
    static const char *const signs[] = { BACKUP_DATABASE, BACKUP_DATABASE "-wal", BACKUP_MIRROR "-wal" };
    for (size_t i = 0; i < COUNT(signs); i++) {
        const char *path = path_join(restore->arena, restore->data, signs[i], err);
        if (!path)
            return false;
        if (fs_exists(path))
            return err_set(err, ERR_INVALID, "%s holds a log already (%s); give --data a new folder",
                           restore->data, signs[i]);
    }
    return true;
}

/* The same file may be there: the key, or what a restore that was cut short had put in place. */
static bool check_way_is_clear(const struct restore *restore, const struct backup_file *listed,
                               struct err *err)
{
    struct backup_file found;
    if (!backup_file_read(restore->arena, restore->data, listed->path, &found, err))
        return err->kind == ERR_NOT_FOUND;
    return is_same(&found, listed) ||
           err_set(err, ERR_INVALID, "%s holds another %s; give --data a new folder", restore->data,
                   listed->path);
}

/* What is hashed is the copy, since that is what will be used. */
static bool copy_to_draft(const struct restore *restore, const struct backup_file *listed, struct err *err)
{
    const char *from = path_join(restore->arena, restore->backup, listed->path, err);
    const char *to = path_join(restore->arena, restore->draft, listed->path, err);
    struct backup_file copy;
    if (!from || !to)
        return false;
    if (!fs_copy(from, to, err))
        return err->kind == ERR_NOT_FOUND &&
               err_set(err, ERR_MISMATCH, "the backup is damaged: %s is missing", listed->path);
    return backup_file_read(restore->arena, restore->draft, listed->path, &copy, err) &&
           (is_same(&copy, listed) ||
            err_set(err, ERR_MISMATCH, "the backup is damaged: %s is not as the manifest says",
                    listed->path));
}

static bool verify_draft(const struct restore *restore, struct verification trusted, struct err *err)
{
    const struct backup_manifest *manifest = restore->manifest;
    if (!trusted.key_count) {
        trusted.keys = &manifest->key;
        trusted.key_count = 1;
    }
    AUTO(store_free) struct store *store = store_open(restore->draft, STORE_EXISTING, err);
    struct checkpoint head, stated;
    if (!store || !log_verify(store, &trusted, &head, err) ||
        !checkpoint_open(manifest->checkpoint, &manifest->key, 1, &stated, err))
        return err_wrap(err, "the backup's log does not verify");
    return (head.size == stated.size && sha256_eq(&head.root, &stated.root)) ||
           err_set(err, ERR_MISMATCH, "the backup's log does not end at the manifest's checkpoint");
}

static bool put_in_place(const struct restore *restore, const char *path, struct err *err)
{
    const char *from = path_join(restore->arena, restore->draft, path, err);
    const char *to = path_join(restore->arena, restore->data, path, err);
    const char *parent = from && to ? path_parent(restore->arena, to, err) : NULL;
    bool is_database = strcmp(path, BACKUP_DATABASE) == 0;
    return parent && fs_make_dirs(parent, 0700, err) &&
           ((!is_database && fs_exists(to)) || fs_move(from, to, err));
}

/* The database goes last: until it is there, the folder holds no log and the restore can be run again. */
static bool restore_by_draft(struct restore *restore, const struct verification *trusted, struct err *err)
{
    const char *database = path_join(restore->arena, restore->data, BACKUP_DATABASE, err);
    AUTO(draft_remove) const char *draft = database ? fs_make_draft_dir(restore->arena, database, err) : NULL;
    const struct backup_file *files = restore->manifest->files.items;
    size_t count = restore->manifest->files.count;
    restore->draft = draft;
    bool ok = draft;
    for (size_t i = 0; ok && i < count; i++)
        ok = check_way_is_clear(restore, &files[i], err) && copy_to_draft(restore, &files[i], err);
    ok = ok && verify_draft(restore, *trusted, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = strcmp(files[i].path, BACKUP_DATABASE) == 0 || put_in_place(restore, files[i].path, err);
    return ok && put_in_place(restore, BACKUP_DATABASE, err);
}

bool backup_restore(struct arena *arena, const char *backup, const char *data,
                    const struct verification *trusted, struct backup_manifest *out, struct err *err)
{
    struct restore restore = { arena, backup, data, .manifest = out };
    bool is_new = !fs_exists(data);
    if (!backup_manifest_read(arena, backup, out, err) || !check_holds_no_log(&restore, err) ||
        !fs_make_dirs(data, 0700, err))
        return false;
    if (restore_by_draft(&restore, trusted, err))
        return true;
    if (is_new)
        (void)rmdir(data);
    return false;
}
