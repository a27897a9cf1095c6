#include "isolate/host_paths.h"

#include "base/buf.h"
#include "base/fs.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#define TABLE_MAX (256 * MIB)

/* The kernel writes a space as \040. */
static const char *unescape(struct arena *arena, struct str text, struct err *err)
{
    struct buf path = buf_start(arena, text.len);
    for (const char *c = text.ptr, *end = c + text.len; c < end; c++) {
        if (*c == '\\' && end - c > 3) {
            buf_addc(&path, (char)((c[1] - '0') << 6 | (c[2] - '0') << 3 | (c[3] - '0')));
            c += 3;
        } else {
            buf_addc(&path, *c);
        }
    }
    return buf_finish(&path, &text, err) ? text.ptr : NULL;
}

static struct str next_field(struct str *line)
{
    struct str field = STR_NONE;
    str_next(line, ' ', &field);
    return field;
}

/* "36 35 98:0 /root /point rw,noatime master:1 - ext4 /dev/root rw" */
static bool read_mount(struct arena *arena, struct str line, struct host_mount *out, struct err *err)
{
    next_field(&line);
    next_field(&line);
    out->device = next_field(&line);
    out->root = unescape(arena, next_field(&line), err);
    out->point = unescape(arena, next_field(&line), err);
    while (line.len && !str_is(next_field(&line), "-"))
        continue;
    out->type = next_field(&line);
    return out->root && out->point;
}

bool host_mounts(struct arena *arena, host_mount_list *out, struct err *err)
{
    struct str table;
    if (!fs_read(arena, "/proc/self/mountinfo", TABLE_MAX, &table, err))
        return false;
    for (struct str line; str_next(&table, '\n', &line);) {
        struct host_mount mount;
        if (!read_mount(arena, line, &mount, err) || !LIST_PUSH(arena, out, mount, err))
            return false;
    }
    return true;
}

static const char *append(struct arena *arena, const char *folder, const char *rest, struct err *err)
{
    return *rest ? path_join(arena, folder, rest + 1, err) : folder;
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return lstat(a, &first) == 0 && lstat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* `inner` is `path` as the file system of `mount` would name it. */
static bool add_alias(struct arena *arena, const struct host_mount *mount, const char *path,
                      const char *inner, path_list *out, struct err *err)
{
    const char *whole = path_within(inner, mount->root), *part = path_within(mount->root, inner);
    if (!whole && !part)
        return true;
    const char *alias = append(arena, mount->point, whole ? whole : "", err);
    const char *original = append(arena, path, whole ? "" : part, err);
    return alias && original &&
           (path_within(alias, path) || !is_same_file(alias, original) || LIST_PUSH(arena, out, alias, err));
}

/* Mounts cover one another, so each one above the path is tried as its home, and the files tell. */
bool host_aliases(struct arena *arena, const host_mount_list *mounts, const char *path, path_list *out,
                  struct err *err)
{
    const struct host_mount *end = mounts->items + mounts->count;
    for (const struct host_mount *home = mounts->items; home < end; home++) {
        const char *rest = path_within(path, home->point);
        if (!rest)
            continue;
        const char *inner = append(arena, home->root, rest, err);
        if (!inner)
            return false;
        for (const struct host_mount *other = mounts->items; other < end; other++)
            if (str_eq(other->device, home->device) && !add_alias(arena, other, path, inner, out, err))
                return false;
    }
    return true;
}

bool host_sockets(struct arena *arena, path_list *out, struct err *err)
{
    struct str table;
    if (!fs_read(arena, "/proc/self/net/unix", TABLE_MAX, &table, err))
        return false;
    for (struct str line, numbers, name; str_next(&table, '\n', &line);) {
        if (!str_cut(line, '/', &numbers, &name) || !str_ends(numbers, " "))
            continue;
        struct buf path = BUF_ON_STACK(PATH_MAX);
        char real[PATH_MAX];
        struct stat status;
        buf_addf(&path, "/" STR_FMT, STR_ARG(name));
        if (!realpath(path.ptr, real) || stat(real, &status) != 0 || !S_ISSOCK(status.st_mode))
            continue;
        const char *copy = arena_cstr(arena, str_from(real), err);
        if (!copy || !LIST_PUSH(arena, out, copy, err))
            return false;
    }
    return true;
}
