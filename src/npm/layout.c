#include "npm/layout.h"

static const char *const part_names[] = {
    [PART_MANIFEST] = "package.json",          [PART_GYP] = "binding.gyp",
    [PART_SHRINKWRAP] = "npm-shrinkwrap.json", [PART_LOCKFILE] = "package-lock.json",
    [PART_YARN_NOTES] = ".yarn-metadata.json",
};

/* To macOS, the Kelvin sign is a "k" and the long s an "s". */
static char eat_folded(struct str *rest)
{
    char c = *rest->ptr;
    if (c == '\xe2' && str_eat(rest, "\xe2\x84\xaa"))
        return 'k';
    if (c == '\xc5' && str_eat(rest, "\xc5\xbf"))
        return 's';
    *rest = str_skip(*rest, 1);
    return ascii_lower(c);
}

void buf_add_folded(struct buf *out, struct str path)
{
    while (path.len)
        buf_addc(out, eat_folded(&path));
}

static bool is_named(struct str segment, const char *name)
{
    for (; *name; name++)
        if (!segment.len || eat_folded(&segment) != *name)
            return false;
    return !segment.len;
}

/* "node_modules/a/" or "node_modules/@scope/a/" */
static bool eat_package_folder(struct str *path)
{
    struct str segment, rest;
    if (!str_cut(*path, '/', &segment, &rest) || !is_named(segment, "node_modules") ||
        !str_cut(rest, '/', &segment, &rest) ||
        (str_starts(segment, "@") && !str_cut(rest, '/', &segment, &rest)))
        return false;
    *path = rest;
    return true;
}

static enum part part_at(struct str path)
{
    if (is_named(str_before(path, '/'), part_names[PART_GYP]))
        return PART_GYP;
    for (enum part part = PART_MANIFEST; part < COUNT(part_names); part++)
        if (is_named(path, part_names[part]))
            return part;
    return PART_OTHER;
}

struct spot layout_locate(struct str installed_path)
{
    struct str rest = installed_path;
    while (eat_package_folder(&rest))
        continue;
    return (struct spot){ part_at(rest), str_head(installed_path, installed_path.len - rest.len) };
}
