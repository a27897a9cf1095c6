#include "audit/graph.h"

#include "audit/wants.h"
#include "base/scan.h"

#include <stdlib.h>

#define MISSING_NAMES_MAX 8
#define RELEASE_FILES_MAX 16 /* that a need leads to; any others hang from the sandbox */

struct resolver {
    struct arena *arena;
    struct graph graph;
    struct wants *wants; /* of each node */
    LIST(struct want_group *) pending;
    struct map edges; /* only its keys count */
    size_t shared_edges;
    struct err *err;
};

static int by_package(const void *a, const void *b)
{
    const struct delivered *left = ((const struct graph_node *)a)->file,
                           *right = ((const struct graph_node *)b)->file;
    int order = str_compare(left->package, right->package);
    return order ? order : str_compare(left->sha256, right->sha256);
}

static bool make_nodes(struct arena *arena, const struct inventory *inventory, struct graph *out,
                       struct err *err)
{
    *out = (struct graph){ ARENA_NEW(arena, struct graph_node, inventory->files.count, err),
                           inventory->files.count };
    if (!out->nodes)
        return false;
    for (size_t i = 0; i < out->count; i++) {
        struct graph_node *node = &out->nodes[i];
        const struct scan_field fields[] = { { "ecosystem", &node->ecosystem },
                                             { "name", &node->name },
                                             { "version", &node->version } };
        node->file = &inventory->files.items[i];
        if (!scan_text(arena, node->file->package, &node->purl, err) ||
            !scan_texts(arena, node->file->record, fields, COUNT(fields), err))
            return false;
    }
    qsort(out->nodes, out->count, sizeof *out->nodes, by_package);
    return true;
}

static size_t position_of(const struct resolver *resolver, const struct graph_node *node)
{
    return (size_t)(node - resolver->graph.nodes);
}

static bool add_edge(struct resolver *resolver, struct graph_node *parent, struct graph_node *child)
{
    const size_t ends[] = { position_of(resolver, parent), position_of(resolver, child) };
    struct str key = { (const char *)ends, sizeof ends };
    if (str_eq(parent->purl, child->purl) || map_get(&resolver->edges, key))
        return true;
    if (parent->children.count >= GRAPH_OWN_EDGES && resolver->shared_edges++ >= GRAPH_SHARED_EDGES) {
        parent->completeness = NEEDS_INCOMPLETE;
        return true;
    }
    return arena_copy(resolver->arena, key, &key, resolver->err) &&
           map_put(&resolver->edges, key, resolver, resolver->err) &&
           LIST_PUSH(resolver->arena, &parent->children, child, resolver->err) &&
           LIST_PUSH(resolver->arena, &child->parents, parent, resolver->err);
}

static bool take_group(struct resolver *resolver, struct want_group *group)
{
    if (!group || group->is_taken)
        return true;
    group->is_taken = true;
    return LIST_PUSH(resolver->arena, &resolver->pending, group, resolver->err);
}

static bool note_missing(struct resolver *resolver, struct graph_node *node, struct str name)
{
    node->completeness = NEEDS_INCOMPLETE;
    for (size_t i = 0; i < node->missing.count; i++)
        if (str_eq(node->missing.items[i], name))
            return true;
    return node->missing.count == MISSING_NAMES_MAX ||
           LIST_PUSH(resolver->arena, &node->missing, name, resolver->err);
}

static bool follow(struct resolver *resolver, struct graph_node *parent, const struct want *want)
{
    if (!want->release)
        return note_missing(resolver, parent, want->name);
    for (size_t i = 0; i < MIN(want->release->file_count, RELEASE_FILES_MAX); i++) {
        struct graph_node *child = &want->release->files[i];
        const struct map *extras = &resolver->wants[position_of(resolver, child)].extras_by_name;
        if (!add_edge(resolver, parent, child))
            return false;
        for (size_t j = 0; j < want->extras.count; j++)
            if (!take_group(resolver, map_get(extras, want->extras.items[j])))
                return false;
    }
    return true;
}

static bool follow_pending(struct resolver *resolver)
{
    while (resolver->pending.count) {
        const struct want_group *group = resolver->pending.items[--resolver->pending.count];
        for (size_t i = 0; i < group->wants.count; i++)
            if (!follow(resolver, group->owner, &group->wants.items[i]))
                return false;
    }
    return true;
}

static bool follow_declared(struct resolver *resolver)
{
    struct shelf shelf;
    if (!shelf_fill(resolver->arena, &resolver->graph, &shelf, resolver->err))
        return false;
    for (size_t i = 0; i < resolver->graph.count; i++)
        if (!wants_read(resolver->arena, &shelf, &resolver->graph.nodes[i], &resolver->wants[i],
                        resolver->err) ||
            !take_group(resolver, &resolver->wants[i].own))
            return false;
    return follow_pending(resolver);
}

/* All that the extra requires was delivered, and nothing else accounts for some of it. */
static bool explains_deliveries(const struct want_group *extra)
{
    bool explains = false;
    for (size_t i = 0; i < extra->wants.count; i++) {
        const struct shelved *release = extra->wants.items[i].release;
        if (!release)
            return false;
        explains |= !release->files->parents.count && !str_eq(release->files->purl, extra->owner->purl);
    }
    return explains;
}

/* The gate never sees the "[socks]" of `pip install requests[socks]`, only what follows from it. */
static bool follow_likely_extras(struct resolver *resolver)
{
    for (size_t i = 0; i < resolver->graph.count; i++) {
        const struct wants *wants = &resolver->wants[i];
        for (size_t j = 0; !resolver->graph.nodes[i].parents.count && j < wants->extras.count; j++)
            if (explains_deliveries(wants->extras.items[j]) && !take_group(resolver, wants->extras.items[j]))
                return false;
    }
    return follow_pending(resolver);
}

/* Makes a root of each node, in turn, that those before it do not reach, and keeps only those in the list. */
static bool sweep(struct resolver *resolver, struct graph_node **order, size_t *count)
{
    size_t total = resolver->graph.count, roots = 0;
    bool *reached = ARENA_NEW(resolver->arena, bool, total, resolver->err);
    size_t *stack = ARENA_NEW(resolver->arena, size_t, total, resolver->err);
    if (!reached || !stack)
        return false;
    for (size_t i = 0; i < *count; i++) {
        size_t depth = 0, start = position_of(resolver, order[i]);
        order[i]->is_root = !reached[start];
        if (reached[start])
            continue;
        order[roots++] = order[i];
        reached[stack[depth++] = start] = true;
        while (depth) {
            const struct graph_node *node = &resolver->graph.nodes[stack[--depth]];
            for (size_t j = 0; j < node->children.count; j++) {
                size_t child = position_of(resolver, node->children.items[j]);
                if (!reached[child])
                    reached[stack[depth++] = child] = true;
            }
        }
    }
    *count = roots;
    return true;
}

/* The first sweep goes by order of delivery. Only a later root of it can reach an earlier one, so a second
 * sweep from the other end leaves none that another reaches. */
static bool choose_roots(struct resolver *resolver, const struct inventory *inventory)
{
    size_t count = resolver->graph.count;
    struct graph_node **order = ARENA_NEW(resolver->arena, struct graph_node *, count, resolver->err);
    if (!order)
        return false;
    for (size_t i = 0; i < count; i++)
        order[resolver->graph.nodes[i].file - inventory->files.items] = &resolver->graph.nodes[i];
    if (!sweep(resolver, order, &count))
        return false;
    for (size_t i = 0; i < count / 2; i++) {
        struct graph_node *early = order[i];
        order[i] = order[count - 1 - i];
        order[count - 1 - i] = early;
    }
    return sweep(resolver, order, &count);
}

static int by_position(const void *a, const void *b)
{
    const struct graph_node *left = *(struct graph_node *const *)a, *right = *(struct graph_node *const *)b;
    return (left > right) - (left < right);
}

static void sort_nodes(struct graph_node **nodes, size_t count)
{
    if (count > 1)
        qsort((void *)nodes, count, sizeof(struct graph_node *), by_position);
}

bool graph_resolve(struct arena *arena, const struct inventory *inventory, struct graph *out, struct err *err)
{
    struct resolver resolver = {
        .arena = arena,
        .wants = ARENA_NEW(arena, struct wants, inventory->files.count, err),
        .edges.arena = arena,
        .err = err,
    };
    if (!resolver.wants || !make_nodes(arena, inventory, &resolver.graph, err) ||
        !follow_declared(&resolver) || !follow_likely_extras(&resolver) ||
        !choose_roots(&resolver, inventory))
        return false;
    *out = resolver.graph;
    for (size_t i = 0; i < out->count; i++) {
        sort_nodes(out->nodes[i].children.items, out->nodes[i].children.count);
        sort_nodes(out->nodes[i].parents.items, out->nodes[i].parents.count);
    }
    return true;
}
