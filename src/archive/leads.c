#include "archive/leads.h"

#include "archive/member_path.h"

#define LINK_HOPS_MAX 40 /* as on Linux */

static struct lead *copy_lead(struct arena *arena, struct lead lead, struct err *err)
{
    struct lead *copy = ARENA_NEW(arena, struct lead, 1, err);
    if (!copy || !arena_copy(arena, lead.path, &lead.path, err))
        return NULL;
    *copy = lead;
    return copy;
}

bool leads_add(struct leads *leads, struct lead lead, struct err *err)
{
    struct buf path = BUF_ON_STACK(UNPACK_PATH_MAX);
    if (!path_walk(&path, lead.path) || path.len == 0 || map_get(&leads->by_path, buf_text(&path)))
        return true;
    lead.path = buf_text(&path);
    if (leads->all.count == LEADS_MAX || leads->text_size + path.len > LEADS_TEXT_MAX)
        return leads->left_out || (leads->left_out = copy_lead(leads->arena, lead, err));
    leads->text_size += path.len;
    leads->by_path.arena = leads->arena;
    struct lead *copy = copy_lead(leads->arena, lead, err);
    return copy && map_put(&leads->by_path, copy->path, copy, err) &&
           LIST_PUSH(leads->arena, &leads->all, copy, err);
}

bool leads_add_link(struct leads *leads, struct link link, struct err *err)
{
    struct str *target = ARENA_NEW(leads->arena, struct str, 1, err);
    if (!target)
        return false;
    *target = link.target;
    leads->links.arena = leads->arena;
    return map_put(&leads->links, link.path, target, err);
}

/* Replaces the first link on the path by its target. False if there is none. */
static bool hop(const struct leads *leads, struct str path, struct buf *out)
{
    struct str rest = path, step;
    for (int depth = 0; depth < UNPACK_DEPTH_MAX && str_next(&rest, '/', &step); depth++) {
        const struct str *target =
            map_get(&leads->links, str_head(path, (size_t)(step.ptr - path.ptr) + step.len));
        if (target)
            return path_walk(out, *target) && path_walk(out, rest);
    }
    return false;
}

/* Every path on the way is wanted, since an archive may have both a file and a link there. */
static bool follow_links(struct leads *leads, const struct lead *start, struct err *err)
{
    char paths[2][UNPACK_PATH_MAX + 1];
    struct lead lead = *start;
    lead.started_as = start->path;
    for (int hops = 0; hops < LINK_HOPS_MAX && !leads->left_out; hops++) {
        struct buf next = buf_fixed(paths[hops % 2], sizeof paths[0]);
        if (!hop(leads, lead.path, &next) || map_get(&leads->by_path, buf_text(&next)))
            break;
        lead.path = buf_text(&next);
        if (!leads_add(leads, lead, err))
            return false;
    }
    return true;
}

bool leads_complete_level(struct leads *leads, bool *any, struct err *err)
{
    size_t end = leads->all.count;
    *any = leads->linked_count < end;
    for (size_t i = leads->linked_count; i < end && leads->links.count > 0; i++)
        if (!follow_links(leads, leads->all.items[i], err))
            return false;
    leads->linked_count = leads->all.count;
    return true;
}

const struct lead *leads_find(const struct leads *leads, struct str path, int level)
{
    const struct lead *lead = map_get(&leads->by_path, path);
    return lead && lead->level == level ? lead : NULL;
}
