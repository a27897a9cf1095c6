#include "isolate/trail.h"

#include "base/fs.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#define LINKS_MAX 40 /* as in the kernel */

const char *path_within(const char *path, const char *folder)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/') ? path + length
                                                                                        : NULL;
}

bool path_within_any(const char *path, const path_list *folders)
{
    for (size_t i = 0; i < folders->count; i++)
        if (path_within(path, folders->items[i]))
            return true;
    return false;
}

struct walk {
    struct arena *arena;
    struct trail trail;
    struct str rest;
    int links;
};

static bool take_link(struct walk *walk, const char *link, struct err *err)
{
    char target[PATH_MAX];
    ssize_t length = readlink(link, target, sizeof target);
    if (length <= 0)
        return err_errno(err, "%s", link);
    if (++walk->links > LINKS_MAX)
        return err_set(err, ERR_INVALID, "%s: too many links", link);
    if (target[0] == '/')
        walk->trail.end = "/";
    return arena_printf(walk->arena, &walk->rest, err, "%.*s/" STR_FMT, (int)length, target,
                        STR_ARG(walk->rest));
}

static bool take_step(struct walk *walk, struct str name, struct err *err)
{
    struct trail *trail = &walk->trail;
    if (!name.len || str_is(name, "."))
        return true;
    if (str_is(name, ".."))
        return (trail->end = path_parent(walk->arena, trail->end, err)) != NULL;

    const char *text = arena_cstr(walk->arena, name, err);
    const char *next = text ? path_join(walk->arena, trail->end, text, err) : NULL;
    struct stat status;
    if (!next)
        return false;
    if (lstat(next, &status) != 0) {
        trail->state = errno == EACCES ? TRAIL_BARRED : TRAIL_MISSING;
        if (trail->state == TRAIL_MISSING)
            trail->end = next;
        return errno == EACCES || errno == ENOENT || errno == ENOTDIR || err_errno(err, "%s", next);
    }
    struct trail_step step = { next, S_ISLNK(status.st_mode) };
    trail->state = TRAIL_FOUND;
    if (!step.is_link)
        trail->end = next;
    return LIST_PUSH(walk->arena, &trail->steps, step, err) && (!step.is_link || take_link(walk, next, err));
}

bool trail_follow(struct arena *arena, const char *path, struct trail *out, struct err *err)
{
    struct walk walk = { arena, { .end = "/" }, str_from(path_absolute(arena, path, err)), 0 };
    if (!walk.rest.ptr)
        return false;
    for (struct str name; walk.trail.state != TRAIL_BARRED && str_next(&walk.rest, '/', &name);)
        if (!take_step(&walk, name, err))
            return false;
    *out = walk.trail;
    return true;
}
