#include "npm/needs.h"

#include "npm/declarations.h"

static void mark_bundled(struct declarations *all, struct str name)
{
    struct declaration *declaration = map_get(&all->by_name, name);
    if (declaration)
        declaration->kind = NEED_BUNDLED;
}

/* A list of names, an object with them as keys, or `true` for all of `dependencies`. */
static bool read_bundle(struct arena *arena, struct str manifest, struct declarations *all, struct err *err)
{
    struct str bundle, old_spelling, required, name;
    const struct scan_field fields[] = {
        { "bundleDependencies", &bundle },
        { "bundledDependencies", &old_spelling },
        { "dependencies", &required },
    };
    scan_fields(manifest, fields, COUNT(fields));
    bundle = bundle.len > 0 ? bundle : old_spelling;

    struct scan_member member;
    for (struct scan scan = scan_object(str_is(bundle, "true") ? required : bundle);
         scan_member(&scan, &member);)
        mark_bundled(all, member.name);
    for (struct scan scan = scan_array(bundle); scan_item(&scan, &name);) {
        if (!scan_text(arena, name, &name, err))
            return false;
        mark_bundled(all, name);
    }
    return true;
}

bool npm_read_needs(struct arena *arena, struct str manifest, struct needs *out, struct err *err)
{
    struct declarations all = { 0 };
    if (!declarations_add_manifest(arena, &all, manifest, err) || !read_bundle(arena, manifest, &all, err))
        return false;
    /* npm follows a shrinkwrap in the tarball, wherever it points. */
    struct needs needs = { .complete = !str_is(scan_get(manifest, "_hasShrinkwrap"), "true") };
    for (size_t i = 0; i < all.list.count; i++) {
        struct need need;
        if (!declaration_to_need(arena, all.list.items[i], &need, err) ||
            !LIST_PUSH(arena, &needs.list, need, err))
            return false;
    }
    *out = needs;
    return true;
}
