/* package.json, as the root of an install. */
#include "model/npm_spec.h"
#include "npm/declarations.h"
#include "npm/project_readers.h"
#include "npm/reading.h"

#include <stdlib.h>

#define OVERRIDE_DEPTH_MAX 32

static const char *const groups[] = { "dependencies", "devDependencies", "optionalDependencies",
                                      "peerDependencies" };

/* Members that change what is installed in ways that only a lockfile shows. */
static const struct {
    const char *parent, *name;
    bool holds_overrides;
} unfollowed[] = {
    { NULL, "overrides", true },
    { NULL, "resolutions", true },
    { NULL, "workspaces", false },
    { NULL, "patchedDependencies", false },
    { "pnpm", "overrides", true },
    { "pnpm", "packageExtensions", false },
    { "pnpm", "patchedDependencies", false },
    { "pnpm", "configDependencies", false },
};

bool package_json_fits(struct str text)
{
    static const char *const others[] = { "workspaces", "overrides", "resolutions", "packageManager",
                                          "main" };
    return json_has_member(text, groups, COUNT(groups)) || json_has_member(text, others, COUNT(others));
}

static bool has_content(struct str value)
{
    struct scan members = scan_object(value), items = scan_array(value);
    struct scan_member member;
    return scan_member(&members, &member) || scan_item(&items, &member.value);
}

/* A registry's manifest is forgiven for these faults; a project's own is better corrected. */
static bool check_group(struct reading *reading, const struct scan_member *group, struct err *err)
{
    bool is_empty =
        str_is(group->value, "null") || (scan_is_array(group->value) && !has_content(group->value));
    if (!scan_is_object(group->value) && !is_empty)
        return reading_fail(reading, reading_line(reading, group->text.ptr), err,
                            STR_FMT " must be an object", STR_ARG(group->name));
    struct scan_member member;
    for (struct scan scan = scan_object(group->value); scan_member(&scan, &member);)
        if (!scan_is_string(member.value))
            return reading_fail(reading, reading_line(reading, member.text.ptr), err,
                                "the version of '" STR_FMT "' must be a string", STR_ARG(member.name));
    return true;
}

static bool check_shape(struct reading *reading, struct str root, struct err *err)
{
    struct scan_member member;
    for (struct scan scan = scan_object(root); scan_member(&scan, &member);) {
        if (str_is(member.name, "lockfileVersion"))
            return reading_fail(reading, reading_line(reading, member.text.ptr), err,
                                "this is a lockfile; name it package-lock.json");
        if (str_is_any(member.name, groups, COUNT(groups)) && !check_group(reading, &member, err))
            return false;
    }
    return true;
}

static int by_place(const void *a, const void *b)
{
    return ORDER((*(struct declaration *const *)a)->place, (*(struct declaration *const *)b)->place);
}

/* npm installs a project's peers, but for optional ones and those that it has as development dependencies. */
static bool is_installed(const struct declaration *declaration, const struct declarations *development)
{
    if (!npm_spec_is_plain(declaration->spec))
        return true;
    return declaration->kind == NEED_PEER ? !map_get(&development->by_name, declaration->name)
                                          : declaration->kind != NEED_OPTIONAL_PEER;
}

static bool read_dependencies(struct reading *reading, struct str root, struct err *err)
{
    struct arena *scratch = reading->scratch;
    struct declarations all = { 0 }, development = { 0 };
    if (!declarations_add_manifest(scratch, &all, root, err) ||
        !declarations_add_group(scratch, &development, scan_get(root, "devDependencies"), NEED_REQUIRED, err))
        return err_wrap(err, "%s", reading->source->path);
    for (size_t i = 0; i < development.list.count; i++)
        if (!LIST_PUSH(scratch, &all.list, development.list.items[i], err))
            return false;
    if (all.list.count > 0)
        qsort(all.list.items, all.list.count, sizeof(struct declaration *), by_place);

    bool uses_catalog = false;
    for (size_t i = 0; i < all.list.count; i++) {
        const struct declaration *one = all.list.items[i];
        uses_catalog |= str_starts(one->spec, "catalog:");
        if (is_installed(one, &development) && !reading_add_wanted(reading, reading_line(reading, one->place),
                                                                   one->kind, one->name, one->spec, err))
            return false;
    }
    return !uses_catalog ||
           reading_note(reading, err,
                        "\"catalog:\" versions are kept in another file; check the lockfile instead.");
}

/* The last package of npm's "b@1", pnpm's "a@>1>b" or Yarn's "a/@scope/b". */
static struct str overridden_name(struct str selector)
{
    size_t start = 0;
    bool in_scope = str_starts(selector, "@");
    for (size_t i = 1; i < selector.len; i++) {
        char c = selector.ptr[i];
        if (c == '/' && in_scope) {
            in_scope = false;
        } else if (c == '/' || (c == '>' && !ascii_is_one_of(selector.ptr[i - 1], " |@"))) {
            start = i + 1;
            in_scope = str_starts(str_skip(selector, start), "@");
        }
    }
    struct str last = str_skip(selector, start);
    return str_head(last, 1 + str_before(str_skip(last, 1), '@').len);
}

/* Another version of the same package is left to the note. Another package or place is a need of its own. */
static bool read_override(struct reading *reading, struct str name, struct str value, struct err *err)
{
    struct str spec;
    struct need need;
    if (!string_text(reading->scratch, value, &spec, err) ||
        !npm_need_parse(reading->scratch, name, spec, &need, err))
        return false;
    bool is_reference = str_starts(spec, "$@") && npm_name_is_plain(str_skip(spec, 1));
    if (is_reference || npm_spec_is_plain(spec) || (need.source == FROM_REGISTRY && str_eq(need.name, name)))
        return true;
    return reading_add_wanted(reading, reading_line(reading, value.ptr), NEED_REQUIRED, name, spec, err);
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by OVERRIDE_DEPTH_MAX */
static bool read_overrides(struct reading *reading, struct str parent, struct str object, size_t depth,
                           struct err *err)
{
    if (depth > OVERRIDE_DEPTH_MAX)
        return reading_fail(reading, reading_line(reading, object.ptr), err,
                            "overrides are nested deeper than %d levels", OVERRIDE_DEPTH_MAX);
    struct scan_member member;
    for (struct scan scan = scan_object(object); scan_member(&scan, &member);) {
        struct str name = str_is(member.name, ".") ? parent : overridden_name(member.name);
        if (scan_is_object(member.value) ? !read_overrides(reading, name, member.value, depth + 1, err)
                                         : !read_override(reading, name, member.value, err))
            return false;
    }
    return true;
}

static bool read_unfollowed(struct reading *reading, struct str root, struct err *err)
{
    for (size_t i = 0; i < COUNT(unfollowed); i++) {
        const char *parent = unfollowed[i].parent, *name = unfollowed[i].name;
        struct str value = scan_get(parent ? scan_get(root, parent) : root, name);
        if (!has_content(value))
            continue;
        if (unfollowed[i].holds_overrides && !read_overrides(reading, STR_NONE, value, 1, err))
            return false;
        if (!reading_note(reading, err, "\"%s%s%s\" is not followed; check the lockfile to see its effect.",
                          parent ? parent : "", parent ? "." : "", name))
            return false;
    }
    return true;
}

static bool read_manifest(struct reading *reading, struct err *err)
{
    struct str root;
    return reading_json(reading, &root, err) && check_shape(reading, root, err) &&
           read_dependencies(reading, root, err) && read_unfollowed(reading, root, err);
}

bool package_json_read(struct arena *arena, const struct project_source *source, struct project_file *out,
                       struct err *err)
{
    return reading_run(arena, source, read_manifest, out, err);
}
