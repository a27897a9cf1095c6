#include "npm/shrinkwrap.h"

#include "base/text.h"
#include "model/npm_spec.h"
#include "npm/declarations.h"
#include "npm/scripts.h"
#include "npm/tarball_url.h"

#define SHOWN_MAX ((size_t)300)

struct reading {
    struct arena *arena;
    struct shrinkwrap found;
    struct err *err;
};

struct pin {
    struct str name, version;
};

static bool is_registry_tarball(struct pin pin, struct str address)
{
    struct str host, path;
    if (!tarball_url_split(address, &host, &path))
        return false;
    str_eat_suffix(&host, str_starts(address, "https:") ? ":443" : ":80");
    return !str_contains(host, ":") && tarball_path_is_of(path, pin.name, pin.version);
}

/* Secrets stand before the host or in the query. */
static void buf_add_without_secrets(struct buf *out, struct str address)
{
    address = str_before(address, '?');
    const char *slashes = memmem(address.ptr, address.len, "//", 2);
    size_t start = slashes ? (size_t)(slashes - address.ptr) + 2 : 0;
    struct str rest = str_skip(address, start), authority = str_before(rest, '/');
    buf_add(out, str_head(address, start));
    buf_add(out, str_skip(rest, authority.len - str_after_last(authority, '@').len));
}

static bool note_address(struct reading *reading, struct pin pin, struct str address)
{
    struct shrinkwrap *found = &reading->found;
    if (!address.len)
        return true;
    found->is_route = true;
    if (found->stray_address.len || is_registry_tarball(pin, address))
        return true;
    struct buf shown = buf_start(reading->arena, address.len + 1);
    buf_add_without_secrets(&shown, address);
    buf_adds(&shown, shown.len ? "" : "?");
    found->stray_name = pin.name.len ? utf8_head(pin.name, SHOWN_MAX) : STR("?");
    found->stray_address = utf8_head(buf_text(&shown), SHOWN_MAX);
    return buf_finish(&shown, &address, reading->err);
}

/* A version or a range, in whose place an alias or an address may stand. */
static bool note_spec(struct reading *reading, struct pin *pin, struct str spec)
{
    struct need need;
    pin->version = spec;
    if (npm_spec_is_plain(spec))
        return true;
    if (!npm_need_parse(reading->arena, pin->name, spec, &need, reading->err))
        return false;
    if (need.source != FROM_REGISTRY)
        return note_address(reading, *pin, spec);
    *pin = (struct pin){ need.name, need.range };
    return true;
}

/* What an entry asks for and the lockfile lacks, the next `npm install` fetches. */
static bool note_wishes(struct reading *reading, struct str group)
{
    struct scan_member wish;
    for (struct scan scan = scan_object(group); scan_member(&scan, &wish);) {
        struct pin pin = { 0 };
        struct str spec;
        if (scan_is_string(wish.value) && !npm_spec_is_plain(wish.value) &&
            !(member_name(reading->arena, &wish, &pin.name, reading->err) &&
              string_text(reading->arena, wish.value, &spec, reading->err) && note_spec(reading, &pin, spec)))
            return false;
    }
    return true;
}

static bool read_value(const struct reading *reading, struct str entry, const char *name, struct str *out)
{
    struct str value = scan_get(entry, name);
    *out = STR_NONE;
    return !is_truthy(value) || script_command(reading->arena, value, out, reading->err);
}

/* Without `resolved`, npm falls back on what the package was once asked for by: "NAME@SPEC" or "SPEC". */
static bool note_origin(struct reading *reading, struct pin pin, struct str entry)
{
    struct str origin, name;
    if (!read_value(reading, entry, "from", &origin))
        return false;
    npm_spec_split(origin, &name, &origin);
    return note_spec(reading, &pin, origin);
}

static bool read_entry(struct reading *reading, struct str name, struct str entry)
{
    struct pin pin = { .name = name };
    struct str real_name, version, resolved, old_resolved;
    if (!read_value(reading, entry, "name", &real_name) || !read_value(reading, entry, "version", &version) ||
        !read_value(reading, entry, "resolved", &resolved) ||
        !read_value(reading, entry, "_resolved", &old_resolved))
        return false;
    if (real_name.len)
        pin.name = real_name;
    if (!npm_name_is_plain(pin.name))
        return note_address(reading, (struct pin){ 0 }, pin.name.len ? pin.name : STR("?"));
    return note_spec(reading, &pin, version) && note_address(reading, pin, old_resolved) &&
           (resolved.len ? note_address(reading, pin, resolved) : note_origin(reading, pin, entry));
}

/* JavaScript would walk a list's items as if they were members. */
static bool check_entries(const struct reading *reading, struct str entries)
{
    struct scan scan = scan_array(entries);
    return !scan_item(&scan, &entries) || err_set(reading->err, ERR_INVALID, "its entries have no names");
}

/* Version 1, where an entry holds those that are installed inside it. */
static bool read_tree(struct reading *reading, struct str entries, int depth)
{
    struct scan_member entry;
    for (struct scan scan = scan_object(entries); scan_member(&scan, &entry);) {
        struct str name;
        if (depth == SHRINKWRAP_DEPTH_MAX)
            return err_set(reading->err, ERR_TOO_BIG, "it is nested deeper than %d packages", depth);
        if (!member_name(reading->arena, &entry, &name, reading->err) ||
            !read_entry(reading, name, entry.value) ||
            !note_wishes(reading, scan_get(entry.value, "requires")) ||
            !read_tree(reading, scan_get(entry.value, "dependencies"), depth + 1))
            return false;
    }
    return check_entries(reading, entries);
}

/* The name in "node_modules/a/node_modules/@scope/b". Any other place is a folder of the package's own. */
static bool name_at(struct str location, struct str *name)
{
    struct str rest = location, segment, scope;
    while (str_eat(&rest, "node_modules/")) {
        *name = rest;
        if ((str_starts(rest, "@") && !str_next(&rest, '/', &scope)) || !str_next(&rest, '/', &segment) ||
            !segment.len || str_is(segment, ".") || str_is(segment, ".."))
            return false;
        if (!rest.len)
            return true;
    }
    return false;
}

/* Versions 2 and 3, where npm takes an entry for the package's manifest, scripts and all. */
static bool read_package(struct reading *reading, struct str location, struct str entry)
{
    static const char *const groups[] = { "dependencies", "optionalDependencies", "peerDependencies" };
    struct str name;
    if (script_routes(entry) && !LIST_PUSH(reading->arena, &reading->found.scripted, entry, reading->err))
        return false;
    if (!name_at(location, &name))
        return note_address(reading, (struct pin){ .name = location }, location);
    reading->found.is_route |= reading->found.scripted.count || is_truthy(scan_get(entry, "link"));
    if (!read_entry(reading, name, entry))
        return false;
    for (size_t i = 0; i < COUNT(groups); i++)
        if (!note_wishes(reading, scan_get(entry, groups[i])))
            return false;
    return true;
}

static bool read_packages(struct reading *reading, struct str entries)
{
    struct scan_member entry;
    for (struct scan scan = scan_object(entries); scan_member(&scan, &entry);) {
        struct str location;
        if (!member_name(reading->arena, &entry, &location, reading->err) ||
            (location.len && !read_package(reading, location, entry.value)))
            return false;
    }
    return check_entries(reading, entries);
}

bool shrinkwrap_read(struct arena *arena, struct str text, struct shrinkwrap *out, struct err *err)
{
    struct reading reading = { .arena = arena, .err = err };
    struct str root = STR_NONE, packages, tree;
    const struct scan_field fields[] = { { "packages", &packages }, { "dependencies", &tree } };
    if (text.len > SHRINKWRAP_MAX)
        return err_set(err, ERR_TOO_BIG, "it is larger than %zu MiB", SHRINKWRAP_MAX / MIB);
    if (str_trim(text).len && !scan_document(text, &root, err))
        return false;
    scan_fields(root, fields, COUNT(fields));
    if (!read_packages(&reading, packages) || !read_tree(&reading, tree, 0))
        return false;
    *out = reading.found;
    return true;
}
