#include "npm/compare.h"

#include "base/scan.h"
#include "model/npm_spec.h"
#include "model/source.h"
#include "npm/needs.h"
#include "npm/packument.h"

static struct str tidy_command(struct str command)
{
    struct str rest = command = str_trim(command);
    str_eat(&rest, "./");
    return str_eat(&rest, "node_modules/.bin/") ? rest : command;
}

bool same_command(struct str a, struct str b)
{
    return str_eq(tidy_command(a), tidy_command(b));
}

static bool same_version(struct str a, struct str b)
{
    struct semver first, second;
    return str_eq(a, b) || (semver_parse(a, true, &first) && semver_parse(b, true, &second) &&
                            semver_compare(&first, &second) == 0);
}

static bool is_not_space(char c)
{
    return !ascii_is_space(c);
}

static void add_range(struct buf *out, struct str range)
{
    range = str_trim(range);
    if (str_is(range, "*"))
        return;
    for (; range.len; str_eat_while(&range, ascii_is_space)) {
        buf_add(out, str_eat_while(&range, is_not_space));
        buf_addc(out, ' ');
    }
}

/* "a/b#c", "github:a/b#c" and "git+https://github.com/a/b.git#c" are one. */
static bool add_address(struct arena *arena, struct buf *out, struct str address, struct err *err)
{
    struct npm_spec spec;
    struct str place = str_before(str_trim(address), '#'), source = STR_NONE;
    if (npm_spec_parse(arena, STR_NONE, address, &spec, err) && spec.type == NPM_SPEC_GIT &&
        !source_normalize(arena, place, &source, err))
        return false;
    buf_add(out, source.len ? source : place);
    buf_add(out, str_skip(str_trim(address), place.len));
    return true;
}

static bool add_need(struct arena *arena, const struct need *need, struct map *set, struct err *err)
{
    struct str key;
    struct buf text = buf_start(arena, need->name.len + need->range.len + KIB);
    buf_addf(&text, "%d " STR_FMT "@", (int)need->kind, STR_ARG(need->name));
    size_t bare = text.len;
    if (need->source == FROM_REGISTRY || need->source == FROM_NOWHERE)
        add_range(&text, need->range);
    else if (!add_address(arena, &text, need->range, err))
        return false;
    /* npm adds "*" for what is bundled without being a dependency. */
    return (need->kind == NEED_BUNDLED && text.len == bare) ||
           (buf_finish(&text, &key, err) && map_put(set, key, set, err));
}

static bool read_set(struct arena *arena, struct str manifest, struct map *set, struct err *err)
{
    struct needs needs;
    if (!npm_read_needs(arena, manifest, &needs, err))
        return false;
    for (size_t i = 0; i < needs.list.count; i++)
        if (!add_need(arena, &needs.list.items[i], set, err))
            return false;
    return true;
}

static bool compare_needs(struct arena *arena, struct str listed, struct str own, bool *differ,
                          struct err *err)
{
    struct map first = { .arena = arena }, second = { .arena = arena };
    if (!scan_document(own, &own, err))
        return err_set(err, ERR_SYSTEM, "an inspection's dependencies are malformed");
    if (!read_set(arena, listed, &first, err) || !read_set(arena, own, &second, err))
        return false;
    *differ = first.count != second.count;
    for (size_t i = 0; i < first.capacity && !*differ; i++)
        *differ = first.slots[i].value && !map_get(&second, first.slots[i].key);
    return true;
}

bool compare_with_listing(struct arena *arena, const struct specimen *specimen, struct inspection *inspection,
                          struct err *err)
{
    bool name = !str_eq(str_trim(inspection->own_name), specimen->name);
    bool version = !same_version(inspection->own_version, specimen->file->version);
    bool scripts = inspection->differences.count > 0, needs = false;
    if (!compare_needs(arena, npm_version_of(specimen->file)->manifest, inspection->own_needs, &needs, err))
        return false;
    if (!name && !version)
        inspection->own_name = inspection->own_version = STR_NONE;
    if (!needs)
        inspection->own_needs = STR_NONE;
    str_list *found = &inspection->differences;
    *found = (str_list){ 0 };
    return (!name || LIST_PUSH(arena, found, STR("name"), err)) &&
           (!version || LIST_PUSH(arena, found, STR("version"), err)) &&
           (!scripts || LIST_PUSH(arena, found, STR("scripts"), err)) &&
           (!needs || LIST_PUSH(arena, found, STR("dependencies"), err));
}
