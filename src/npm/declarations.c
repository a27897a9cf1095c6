#include "npm/declarations.h"

#include "model/npm_spec.h"

bool string_text(struct arena *arena, struct str value, struct str *out, struct err *err)
{
    if (!scan_text(arena, value, out, err))
        return false;
    if (out->len == 0 && scan_is_string(value))
        *out = str_head(str_skip(value, 1), value.len - 2);
    return true;
}

bool member_name(struct arena *arena, const struct scan_member *member, struct str *out, struct err *err)
{
    struct str key = str_trim(str_head(member->text, (size_t)(member->value.ptr - member->text.ptr)));
    str_eat_suffix(&key, ":");
    return string_text(arena, str_trim(key), out, err);
}

static bool append(struct arena *arena, struct declarations *all, struct declaration *declaration,
                   struct err *err)
{
    if (all->list.count == NEEDS_MAX)
        return err_set(err, ERR_TOO_BIG, "the manifest has more than %d dependencies", NEEDS_MAX);
    all->by_name.arena = arena;
    return LIST_PUSH(arena, &all->list, declaration, err) &&
           map_put(&all->by_name, declaration->name, declaration, err);
}

static bool read_member(struct arena *arena, const struct scan_member *member, enum need_kind kind,
                        struct declarations *group, struct err *err)
{
    struct str name;
    if (!member_name(arena, member, &name, err))
        return false;
    struct declaration *known = map_get(&group->by_name, name);
    struct declaration *declaration = known ? known : ARENA_NEW(arena, struct declaration, 1, err);
    if (!declaration)
        return false;
    *declaration = (struct declaration){ .kind = kind, .name = name, .place = member->text.ptr };
    return string_text(arena, member->value, &declaration->spec, err) &&
           (known || append(arena, group, declaration, err));
}

static bool is_outranked(const struct declarations *all, const struct declaration *declaration)
{
    const struct declaration *rival = map_get(&all->by_name, declaration->name);
    return rival && (str_eq(rival->spec, declaration->spec) || npm_spec_is_plain(declaration->spec));
}

bool declarations_add_group(struct arena *arena, struct declarations *all, struct str object,
                            enum need_kind kind, struct err *err)
{
    struct declarations group = { 0 };
    struct scan_member member;
    for (struct scan scan = scan_object(object); scan_member(&scan, &member);)
        if (scan_is_string(member.value) && !read_member(arena, &member, kind, &group, err))
            return false;
    for (size_t i = 0; i < group.list.count; i++)
        if (!is_outranked(all, group.list.items[i]) && !append(arena, all, group.list.items[i], err))
            return false;
    return true;
}

static void mark_optional_peers(struct declarations *all, struct str peer_meta)
{
    struct scan_member member;
    for (struct scan scan = scan_object(peer_meta); scan_member(&scan, &member);) {
        struct declaration *peer = map_get(&all->by_name, member.name);
        if (peer && (peer->kind == NEED_PEER || peer->kind == NEED_OPTIONAL_PEER))
            peer->kind = str_is(scan_get(member.value, "optional"), "true") ? NEED_OPTIONAL_PEER : NEED_PEER;
    }
}

bool declarations_add_manifest(struct arena *arena, struct declarations *all, struct str manifest,
                               struct err *err)
{
    struct str required = STR_NONE, optional = STR_NONE, peers = STR_NONE, peer_meta = STR_NONE;
    struct scan_member member;
    for (struct scan scan = scan_object(manifest); scan_member(&scan, &member);) {
        if (str_is(member.name, "peerDependenciesMeta"))
            peer_meta = member.value;
        else if (!scan_is_object(member.value))
            continue; /* listings leave such a group out, so it must not hide an earlier one */
        else if (str_is(member.name, "dependencies"))
            required = member.value;
        else if (str_is(member.name, "optionalDependencies"))
            optional = member.value;
        else if (str_is(member.name, "peerDependencies"))
            peers = member.value;
    }
    if (!declarations_add_group(arena, all, optional, NEED_OPTIONAL, err) ||
        !declarations_add_group(arena, all, required, NEED_REQUIRED, err) ||
        !declarations_add_group(arena, all, peers, NEED_PEER, err))
        return false;
    mark_optional_peers(all, peer_meta);
    return true;
}

bool declaration_to_need(struct arena *arena, const struct declaration *declaration, struct need *out,
                         struct err *err)
{
    if (!npm_need_parse(arena, declaration->name, declaration->spec, out, err))
        return false;
    out->kind = declaration->kind;
    return true;
}
