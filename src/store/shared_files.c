#include "store/shared_files.h"

#include "base/fs.h"
#include "store/news.h"
#include "store/records.h"

#include <assert.h>

#define FILE_MAX (256 * MIB)

/* A row never names a path: what it holds could otherwise be written anywhere. */
static const char *const names[] = { "trust/imported.json", "names/npm.txt", "names/pypi.txt" };

static bool write_copy(const char *path, struct str text, struct err *err)
{
    if (!text.len)
        return fs_remove_tree(path, err);
    AUTO(arena_free) struct arena *arena = arena_new(64 * KIB, err);
    const char *folder = arena ? path_parent(arena, path, err) : NULL;
    return folder && fs_make_dirs(folder, 0700, err) && fs_replace(path, text, 0600, err);
}

static bool read_copy(struct arena *arena, const char *path, struct str *out, struct err *err)
{
    *out = STR_NONE;
    return fs_read(arena, path, FILE_MAX, out, err) || err->kind == ERR_NOT_FOUND;
}

static bool put_original(struct db *db, const char *name, struct str text, struct err *err)
{
    struct sha256 digest;
    return records_put(db, text, &digest, err) &&
           db_run(db, "INSERT INTO shared_files VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET record = ?2",
                  DB_ARGS(TEXT_ARG(str_from(name)), TEXT_ARG(str_from(sha256_hex(&digest).text))), err);
}

static bool fetch(struct db *db, const char *dir, const char *name, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(3 * FILE_MAX, err);
    AUTO(rows_close)
    struct rows rows =
        db_query(db, "SELECT record FROM shared_files WHERE name = ?1", DB_ARGS(TEXT_ARG(str_from(name))));
    struct str record = rows_next(&rows) ? rows_bytes(&rows, 0) : STR_NONE, text;
    struct fs_path path = fs_path(dir, name);
    if (!arena || !rows_ok(&rows, err) || !read_copy(arena, path.text, &text, err))
        return false;
    if (!record.len) /* a copy from another store, or from before this one was restored */
        return !text.len || write_copy(path.text, STR_NONE, err);
    return records_check_body(record, text, err) ||
           (records_get(db, arena, record, &text, err) && write_copy(path.text, text, err));
}

/* Under the folder's lock, no process replaces a later copy with an earlier one. */
bool shared_files_fetch(struct store *store, struct db *db, struct err *err)
{
    AUTO(fd_close) int lock = -1;
    bool ok = fs_check_path_room(store_dir(store), err) && fs_lock(store_dir(store), &lock, err);
    for (size_t i = 0; ok && i < COUNT(names); i++)
        ok = fetch(db, store_dir(store), names[i], err) || err_wrap(err, "copy %s from the store", names[i]);
    return ok;
}

bool shared_files_take_turn(struct store *store, struct turn *turn, struct err *err)
{
    if (!store_take_turn(store, "files", turn, err))
        return false;
    return !store_is_shared(store) || shared_files_fetch(store, turn->db, err);
}

static const char *name_of(const char *path)
{
    size_t i = 0;
    while (i < COUNT(names) && !str_ends(str_from(path), names[i]))
        i++;
    assert(i < COUNT(names));
    return names[i];
}

bool shared_files_put(struct store *store, const char *path, struct str text, struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(store, err);
    bool ok = store_is_shared(store)
                  ? loan.db && db_begin(loan.db, err) && put_original(loan.db, name_of(path), text, err) &&
                        news_commit(store, loan.db, NEWS_OF_POLICY, err) &&
                        shared_files_fetch(store, loan.db, err)
                  : write_copy(path, text, err);
    store_counters(store)->policy_generation += ok;
    return ok;
}

bool shared_files_adopt(struct db *db, const char *dir, struct err *err)
{
    for (size_t i = 0; i < COUNT(names); i++) {
        AUTO(arena_free) struct arena *arena = arena_new(2 * FILE_MAX, err);
        struct str text;
        if (!arena || !read_copy(arena, fs_path(dir, names[i]).text, &text, err) ||
            (text.len && !put_original(db, names[i], text, err)))
            return false;
    }
    return true;
}
