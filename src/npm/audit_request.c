#include "npm/audit_request.h"

#include "npm/declarations.h"

/* Each level of a tree is scanned again for each level above it. */
#define TREE_SCAN_MAX (256 * MIB)

struct reader {
    struct arena *arena;
    struct audit_request request;
    struct map by_name;
    bool starts_with_workspaces;
    size_t scanned;
    struct err *err;
};

static bool malformed(const struct reader *reader)
{
    return err_set(reader->err, ERR_INVALID, "the body is not %s",
                   reader->request.form == AUDIT_BULK ? "an object of names and their versions"
                                                      : "a tree of dependencies");
}

static struct audited_release *new_release(struct reader *reader, struct str name, struct str version)
{
    struct audited_release *release = ARENA_NEW(reader->arena, struct audited_release, 1, reader->err);
    if (!release || !string_text(reader->arena, version, &release->version, reader->err))
        return NULL;
    release->name = name;
    struct str alias = release->version;
    if (str_eat(&alias, "npm:"))
        str_cut_last(alias, '@', &release->name, &release->version);
    return release;
}

static bool add_release(struct reader *reader, const struct audited_release *release)
{
    struct audit_request *request = &reader->request;
    if (++request->releases > AUDIT_RELEASES_MAX)
        return err_set(reader->err, ERR_INVALID, "the audit names more than %d releases", AUDIT_RELEASES_MAX);
    request->dev_releases += release->is_dev;
    struct audited_package *package = map_get(&reader->by_name, release->name);
    if (!package) {
        package = ARENA_NEW(reader->arena, struct audited_package, 1, reader->err);
        if (!package || !map_put(&reader->by_name, release->name, package, reader->err) ||
            !LIST_PUSH(reader->arena, &request->packages, package, reader->err))
            return false;
        package->name = release->name;
    }
    return LIST_PUSH(reader->arena, &package->releases, release, reader->err);
}

static bool read_versions(struct reader *reader, struct str name, struct str versions)
{
    if (!scan_is_array(versions))
        return malformed(reader);
    struct str version;
    for (struct scan scan = scan_array(versions); scan_item(&scan, &version);) {
        if (!scan_is_string(version))
            return malformed(reader);
        const struct audited_release *release = new_release(reader, name, version);
        if (!release || !add_release(reader, release))
            return false;
    }
    return true;
}

static bool read_bulk(struct reader *reader, struct str root)
{
    struct str name;
    struct scan_member member;
    for (struct scan scan = scan_object(root); scan_member(&scan, &member);)
        if (!member_name(reader->arena, &member, &name, reader->err) ||
            !read_versions(reader, name, member.value))
            return false;
    return true;
}

static bool read_dependencies(struct reader *, struct str dependencies, const struct audited_release *parent);

static bool read_node(struct reader *reader, struct str name, struct str node,
                      const struct audited_release *parent)
{
    struct str version, dev, integrity, dependencies;
    const struct scan_field fields[] = {
        { "version", &version },
        { "dev", &dev },
        { "integrity", &integrity },
        { "dependencies", &dependencies },
    };
    if (!scan_is_object(node))
        return malformed(reader);
    scan_fields(node, fields, COUNT(fields));
    struct audited_release *release = new_release(reader, name, version);
    if (!release)
        return false;
    release->parent = parent;
    release->is_dev = str_is(dev, "true");
    bool is_workspace = reader->starts_with_workspaces && !parent && !integrity.len;
    return (is_workspace || add_release(reader, release)) &&
           (!dependencies.len || read_dependencies(reader, dependencies, release));
}

static bool read_dependencies(struct reader *reader, struct str dependencies,
                              const struct audited_release *parent)
{
    if (!scan_is_object(dependencies))
        return malformed(reader);
    reader->scanned += dependencies.len;
    if (reader->scanned > TREE_SCAN_MAX)
        return err_set(reader->err, ERR_INVALID, "the tree is too deep for its size");
    struct str name;
    struct scan_member member;
    for (struct scan scan = scan_object(dependencies); scan_member(&scan, &member);)
        if (!member_name(reader->arena, &member, &name, reader->err) ||
            !read_node(reader, name, member.value, parent))
            return false;
    return true;
}

/* pnpm makes up a nameless root, whose children are the project's folders. */
static bool read_tree(struct reader *reader, struct str root)
{
    reader->starts_with_workspaces = !scan_get(root, "name").len && str_is(scan_get(root, "dev"), "false");
    return read_dependencies(reader, scan_get(root, "dependencies"), NULL);
}

bool audit_request_parse(struct arena *arena, enum audit_form form, struct str body,
                         struct audit_request *out, struct err *err)
{
    struct reader reader = { .arena = arena, .request.form = form, .by_name.arena = arena, .err = err };
    struct str root;
    if (!scan_document(body, &root, err))
        return false;
    if (!scan_is_object(root))
        return malformed(&reader);
    if (!(form == AUDIT_BULK ? read_bulk : read_tree)(&reader, root))
        return false;
    *out = reader.request;
    return true;
}
