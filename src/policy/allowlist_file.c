#include "policy/allowlist_file.h"

#include "base/fs.h"
#include "base/text.h"
#include "base/text_edit.h"
#include "policy/allowlist_folder.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A rename replaces the file, so the lock is on the folder in which that happens. */
static bool lock(struct allowlist_file *file, const char *dir, struct err *err)
{
    char real_path[PATH_MAX];
    struct stat status;
    if (!realpath(file->path, real_path))
        return lstat(file->path, &status) != 0 || S_ISREG(status.st_mode)
                   ? fs_make_dirs(dir, 0777, err) && fs_lock(dir, &file->lock, err)
                   : err_set(err, ERR_INVALID, "%s: the link leads nowhere", file->path);
    dir = path_parent(file->arena, real_path, err);
    return dir && fs_lock(dir, &file->lock, err);
}

static bool read_bytes(struct allowlist_file *file, const char *dir, struct allowlist_source *source,
                       struct err *err)
{
    char real_path[PATH_MAX];
    if (!allowlist_find(file->arena, dir, source->name, source, err))
        return err->kind == ERR_NOT_FOUND;
    file->bytes = source->text;
    if (source->is_shipped)
        return true;
    if (!realpath(file->path, real_path))
        return err_errno(err, "%s", file->path);
    return (file->real_path = arena_cstr(file->arena, str_from(real_path), err)) &&
           fs_read(file->arena, real_path, ALLOWLIST_FILE_MAX, &file->bytes, err) &&
           text_from_file(file->arena, file->bytes, &source->text, err);
}

bool allowlist_file_open(struct arena *arena, const char *dir, struct str name, struct allowlist_file *file,
                         struct err *err)
{
    file->arena = arena;
    file->path = allowlist_path(arena, dir, name, err);
    struct allowlist_source source = { .name = allowlist_name(name), .path = file->path };
    return file->path && lock(file, dir, err) && read_bytes(file, dir, &source, err) &&
           (file->list = allowlist_parse(arena, &source, err));
}

static int64_t count_lines(struct str text)
{
    int64_t count = 0;
    for (struct str line; str_next(&text, '\n', &line);)
        count++;
    return count;
}

static bool line_of(struct arena *arena, const struct entry *entry, struct str *out, struct err *err)
{
    struct buf line = buf_start(arena, 2 * ENTRY_LINE_MAX);
    buf_add_entry(&line, entry);
    if (entry->comment.len)
        buf_addf(&line, "  " STR_FMT, STR_ARG(entry->comment));
    return buf_finish(&line, out, err);
}

static int by_number(const void *a, const void *b)
{
    return ORDER(((const struct line_edit *)a)->number, ((const struct line_edit *)b)->number);
}

static bool apply(const struct allowlist_file *file, change_list *changes, struct str *out, struct err *err)
{
    const struct allowlist_source *source = allowlist_source(file->list);
    LIST(struct line_edit) edits = { 0 };
    int64_t lines = count_lines(source->text);
    for (size_t i = 0; i < changes->count; i++) {
        struct change *change = &changes->items[i];
        if (change->kind == CHANGE_NONE)
            continue;
        change->entry.list = source->name;
        change->entry.line = change->held ? change->held->line : ++lines;
        struct line_edit edit = { .number = change->entry.line };
        if ((change->kind != CHANGE_REMOVE && !line_of(file->arena, &change->entry, &edit.text, err)) ||
            !LIST_PUSH(file->arena, &edits, edit, err))
            return false;
    }
    if (edits.count)
        qsort(edits.items, edits.count, sizeof(struct line_edit), by_number);
    return text_edit(file->arena, file->bytes, edits.items, edits.count, ALLOWLIST_FILE_MAX, out, err) ||
           err_wrap(err, "%s", file->path);
}

static bool check_loads(const char *path, struct str bytes, struct err *err)
{
    struct allowlist_source source = { .path = path };
    AUTO(arena_free) struct arena *scratch = arena_new(SIZE_MAX, err);
    return (scratch && text_from_file(scratch, bytes, &source.text, err) &&
            allowlist_parse(scratch, &source, err)) ||
           err_wrap(err, "the list would no longer load, so it is left as it was");
}

bool allowlist_file_commit(struct allowlist_file *file, change_list *changes, struct err *err)
{
    struct str bytes;
    if (changes_are_idle(changes))
        return true;
    if (!apply(file, changes, &bytes, err) || !check_loads(file->path, bytes, err))
        return false;
    if (!file->real_path)
        return fs_replace(file->path, bytes, 0666, err);
    /* A rename would not ask whether the file is read-only. */
    return (access(file->real_path, W_OK) == 0 || err_errno(err, "write %s", file->path)) &&
           fs_rewrite(file->real_path, bytes, err);
}

void allowlist_file_close_p(struct allowlist_file *file)
{
    fd_close_p(&file->lock);
}
