#include "audit/backup_manifest.h"

#include "audit/anchor.h"
#include "base/clock.h"
#include "base/emit.h"
#include "base/fs.h"
#include "base/scan.h"
#include "base/text.h"

#include <fcntl.h>
#include <sys/stat.h>

#define MANIFEST_VERSION 1
#define MANIFEST_MAX MIB

const char *const backup_folders[2] = { "names", "trust" };

bool backup_may_hold(struct str path)
{
    static const char *const files[] = { BACKUP_DATABASE, BACKUP_MIRROR, BACKUP_KEY, CA_KEY_FILE,
                                         ANCHOR_FILE };
    struct str folder, name;
    if (!str_cut(path, '/', &folder, &name))
        return str_is_any(path, files, COUNT(files));
    return str_is_any(folder, backup_folders, COUNT(backup_folders)) && name.len &&
           str_is_word(name, "-_.") && !str_starts(name, ".");
}

bool backup_file_read(struct arena *arena, const char *dir, const char *path, struct backup_file *out,
                      struct err *err)
{
    const char *whole = path_join(arena, dir, path, err);
    if (!whole)
        return false;
    AUTO(fd_close) int fd = open(whole, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return err_errno(err, "%s", whole);
    if (!S_ISREG(status.st_mode))
        return err_set(err, ERR_INVALID, "%s is not a regular file", whole);
    *out = (struct backup_file){ .path = path, .size = status.st_size };
    return sha256_of_file(fd, &out->sha256, err) || err_wrap(err, "%s", whole);
}

bool backup_manifest_lists(const struct backup_manifest *manifest, const char *path)
{
    for (size_t i = 0; i < manifest->files.count; i++)
        if (strcmp(manifest->files.items[i].path, path) == 0)
            return true;
    return false;
}

bool backup_manifest_write(struct arena *arena, const char *dir, const struct backup_manifest *manifest,
                           struct err *err)
{
    struct buf json = buf_start(arena, MANIFEST_MAX), indented = buf_start(arena, MANIFEST_MAX);
    emit_object(&json, NULL);
    emit_int(&json, "sandgate_backup", MANIFEST_VERSION);
    emit_time(&json, "created", manifest->created_ms);
    emit_str(&json, "checkpoint", manifest->checkpoint);
    emit_cstr(&json, "key", verifier_text(&manifest->key).text);
    emit_array(&json, "files");
    for (size_t i = 0; i < manifest->files.count; i++) {
        const struct backup_file *file = &manifest->files.items[i];
        emit_object(&json, NULL);
        emit_cstr(&json, "path", file->path);
        emit_int(&json, "size", file->size);
        emit_cstr(&json, "sha256", sha256_hex(&file->sha256).text);
        emit_object_end(&json);
    }
    emit_array_end(&json);
    emit_object_end(&json);

    struct str text;
    const char *path = path_join(arena, dir, MANIFEST_FILE, err);
    if (!path || !buf_finish(&json, &text, err))
        return false;
    buf_add_indented_json(&indented, text);
    return buf_finish(&indented, &text, err) && fs_replace(path, text, 0600, err);
}

static bool add_file(struct arena *arena, struct str object, struct backup_manifest *manifest,
                     struct err *err)
{
    struct str path, sha256;
    struct backup_file file;
    const struct scan_field texts[] = { { "path", &path }, { "sha256", &sha256 } };
    if (!scan_texts(arena, object, texts, COUNT(texts), err) || !(file.path = arena_cstr(arena, path, err)))
        return false;
    if (!backup_may_hold(path) || backup_manifest_lists(manifest, file.path))
        return err_set(err, ERR_INVALID, "\"%.200s\" is listed twice, or is no file of a backup", file.path);
    if (!sha256_from_hex(sha256, &file.sha256) || !scan_int(scan_get(object, "size"), &file.size))
        return err_set(err, ERR_INVALID, "%.200s has no size or no SHA-256", file.path);
    if (manifest->files.count == BACKUP_FILES_MAX)
        return err_set(err, ERR_TOO_BIG, "it lists over %d files", BACKUP_FILES_MAX);
    return LIST_PUSH(arena, &manifest->files, file, err);
}

static bool parse(struct arena *arena, struct str text, struct backup_manifest *out, struct err *err)
{
    struct str root, created, key, file;
    const struct scan_field texts[] = { { "created", &created },
                                        { "checkpoint", &out->checkpoint },
                                        { "key", &key } };
    int64_t version;
    if (!text_from_file(arena, text, &text, err) || !scan_document(text, &root, err) ||
        !scan_texts(arena, root, texts, COUNT(texts), err))
        return false;
    if (!scan_int(scan_get(root, "sandgate_backup"), &version) || version != MANIFEST_VERSION)
        return err_set(err, ERR_INVALID, "it is not the manifest of a backup that this Sandgate can read");
    for (struct scan scan = scan_array(scan_get(root, "files")); scan_item(&scan, &file);)
        if (!add_file(arena, file, out, err))
            return false;
    if (!backup_manifest_lists(out, BACKUP_DATABASE) || !time_parse(created, &out->created_ms))
        return err_set(err, ERR_INVALID, "it lacks the database, or the time at which it was made");
    struct checkpoint stated;
    return verifier_parse(key, &out->key, err) &&
           checkpoint_open(out->checkpoint, &out->key, 1, &stated, err);
}

bool backup_manifest_read(struct arena *arena, const char *dir, struct backup_manifest *out, struct err *err)
{
    const char *path = path_join(arena, dir, MANIFEST_FILE, err);
    struct str text;
    *out = (struct backup_manifest){ 0 };
    if (!path)
        return false;
    if (!fs_exists(path))
        return err_set(err, ERR_NOT_FOUND, "%s is no backup: it has no " MANIFEST_FILE, dir);
    if (!fs_read(arena, path, MANIFEST_MAX, &text, err))
        return false;
    return parse(arena, text, out, err) || err_set(err, ERR_MISMATCH, "%s: %s", path, err->text);
}
