#include "npm/tarball_path.h"

#include "model/semver.h"

struct str npm_eat_name(struct str *rest)
{
    struct str start = *rest, segment = STR_NONE;
    if (str_starts(*rest, "@"))
        str_next(rest, '/', &segment);
    str_next(rest, '/', &segment);
    return str_head(start, segment.ptr ? (size_t)(segment.ptr - start.ptr) + segment.len : 0);
}

/* The one or two segments before the last `folder`. */
static struct str name_before(struct str path, const char *folder)
{
    struct str name = STR_NONE, dropped;
    while (!str_eat_suffix(&path, folder) && str_cut_last(path, '/', &path, &dropped))
        continue;
    struct str prefix = path;
    str_cut_last(path, '/', &prefix, &name);
    struct str scope = str_after_last(prefix, '/');
    return name.len && str_starts(scope, "@") ? (struct str){ scope.ptr, scope.len + 1 + name.len } : name;
}

/* GitHub Packages: /download/@SCOPE/NAME/VERSION/HASH */
static bool read_hashed_path(struct arena *arena, struct str rest, struct file_path *out)
{
    struct str version, hash;
    struct err err;
    str_eat(&rest, "/npm");
    if (!str_eat(&rest, "/download/") || !str_starts(rest, "@"))
        return false;
    *out = (struct file_path){ .name = npm_eat_name(&rest) };
    return str_cut(rest, '/', &version, &hash) &&
           arena_printf(arena, &out->file_name, &err, STR_FMT "-" STR_FMT ".tgz",
                        STR_ARG(str_after_last(out->name, '/')), STR_ARG(version));
}

/* A file host's own layout: the name is what stands before a version, in any scope that the path has. */
static bool guess_name(struct arena *arena, struct str path, struct file_path *out)
{
    struct str file_name = str_after_last(path, '/'), stem = file_name, scope = STR_NONE;
    struct semver version;
    struct err err;
    if (!str_eat_suffix(&stem, ".tgz"))
        return false;
    for (struct str segment; str_next(&path, '/', &segment);)
        scope = str_starts(segment, "@") ? segment : scope;
    *out = (struct file_path){ .file_name = file_name, .is_guess = true };
    for (size_t i = 1; i < stem.len; i++)
        if (stem.ptr[i] == '-' && semver_parse(str_skip(stem, i + 1), false, &version))
            return arena_printf(arena, &out->name, &err, STR_FMT "%s" STR_FMT, STR_ARG(scope),
                                scope.len ? "/" : "", STR_ARG(str_head(stem, i)));
    return false;
}

bool npm_read_path(struct arena *arena, struct str path, struct file_path *out)
{
    const char *folder = str_contains(path, "/-/")          ? "/-"
                         : str_contains(path, "/download/") ? "/download"
                                                            : NULL;
    if (!folder || !str_ends(path, ".tgz"))
        return read_hashed_path(arena, path, out) || guess_name(arena, path, out);
    *out = (struct file_path){ .name = name_before(path, folder), .file_name = str_after_last(path, '/') };
    return true;
}
