#include "archive/member_path.h"

bool path_walk(struct buf *path, struct str steps)
{
    if (str_starts(steps, "/"))
        return false;
    for (struct str step; str_next(&steps, '/', &step);) {
        if (str_is(step, "..")) {
            if (path->len == 0)
                return false;
            struct str parent = STR_NONE, last;
            str_cut_last(buf_text(path), '/', &parent, &last);
            path->len = parent.len;
        } else if (step.len > 0 && !str_is(step, ".")) {
            buf_adds(path, path->len > 0 ? "/" : "");
            buf_add(path, step);
        }
    }
    return !path->failure;
}

struct str path_without_root(struct str path)
{
    struct str root;
    str_cut(path, '/', &root, &path);
    return path;
}

static bool is_in_step(char c)
{
    return c != '/' && c != '\\';
}

static bool check_steps(struct str name, struct err *err)
{
    if (name.len > 0 && !is_in_step(name.ptr[0]))
        return err_set(err, ERR_INVALID, "its path is absolute");
    for (int depth = 1; name.len > 0; name = str_skip(name, 1), depth++) {
        if (str_is(str_eat_while(&name, is_in_step), ".."))
            return err_set(err, ERR_INVALID, "its path escapes through \"..\"");
        if (depth > UNPACK_DEPTH_MAX)
            return err_set(err, ERR_TOO_BIG, "its path is over the limit of %d folders", UNPACK_DEPTH_MAX);
    }
    return true;
}

static bool has_drive(struct str path)
{
    return path.len >= 2 && ascii_is_alpha(path.ptr[0]) && path.ptr[1] == ':';
}

/* npm's clients drop the first step even if it is ".", and pnpm installs a file that has no folder. */
static bool has_dot_for_root(enum member_kind kind, struct str name)
{
    return str_is(str_before(name, '/'), ".") || (kind != MEMBER_FOLDER && !str_contains(name, "/"));
}

bool member_path(enum packing packing, enum member_kind kind, struct str name, struct buf *path,
                 struct err *err)
{
    if (name.len > 0 && memchr(name.ptr, '\0', name.len))
        return err_set(err, ERR_INVALID, "its path has a NUL");
    if (!check_steps(name, err))
        return false;
    /* Sdists hold test data of all sorts, and what they run does not depend on where that lands. */
    if (str_contains(packing == PACKING_SDIST ? str_before(name, '/') : name, "\\"))
        return err_set(err, ERR_INVALID,
                       "its path has a backslash, which only some installers take for a slash");
    if (packing == PACKING_TARBALL && has_dot_for_root(kind, name))
        buf_addc(path, '.');
    if (name.len > UNPACK_PATH_MAX || !path_walk(path, name))
        return err_set(err, ERR_TOO_BIG, "its path is over the limit of %zu bytes", UNPACK_PATH_MAX);

    struct str text = buf_text(path);
    /* npm takes a drive off on every system, once the root is gone. */
    if (has_drive(text) || (packing == PACKING_TARBALL && has_drive(path_without_root(text))))
        return err_set(err, ERR_INVALID, "its path starts with a drive");
    bool is_root = text.len == 0 || (packing == PACKING_TARBALL && !str_contains(text, "/"));
    return kind == MEMBER_FOLDER || !is_root || err_set(err, ERR_INVALID, "its path names no file");
}
