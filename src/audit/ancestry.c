#include "audit/ancestry.h"

#include "audit/graph.h"
#include "audit/release_key.h"
#include "store/arrival_rows.h"

#define RANGES_MEMORY_MAX (1024 * MIB)

struct dependent {
    struct kin *kin;
    int64_t file;
    bool is_conditional;
};

/* A release, with the files that depend on it in any sandbox. */
struct kin {
    struct str purl;
    bool is_read;
    LIST(struct dependent) dependents;
    uint64_t last_search;
};

static struct kin *kin_of(struct ancestry *ancestry, struct str purl, struct err *err)
{
    struct kin *kin = map_get(&ancestry->kin, purl);
    if (kin)
        return kin;
    bool ok = (kin = ARENA_NEW(ancestry->arena, struct kin, 1, err)) &&
              arena_copy(ancestry->arena, purl, &kin->purl, err) &&
              map_put(&ancestry->kin, kin->purl, kin, err);
    return ok ? kin : NULL;
}

/* A tag, or a range that cannot be read, may have led to any version. */
static bool may_lead_to(struct arena *scratch, struct str text, const struct indexed_release *release)
{
    struct err unreadable;
    const struct range *range =
        text.len ? release->dialect->parse_range(scratch, text, RANGE_WITH_PRERELEASES, &unreadable) : NULL;
    return !range || release->dialect->contains(range, release->version);
}

static bool read_dependents(struct ancestry *ancestry, struct kin *kin, enum mention_kind kind,
                            struct err *err)
{
    AUTO(arena_free) struct arena *scratch = arena_new(RANGES_MEMORY_MAX, err);
    struct indexed_release release;
    if (!scratch || !release_of_key(scratch, kin->purl, &release, err))
        return false;
    AUTO(rows_close) struct rows rows = mention_rows_select(ancestry->db, kind, release.stem);
    for (struct mention_row row; mention_rows_next(&rows, &row);) {
        if (str_eq(row.package, kin->purl) || !may_lead_to(scratch, row.detail, &release))
            continue;
        struct dependent dependent = { kin_of(ancestry, row.package, err), row.file,
                                       kind == MENTION_CONDITIONAL };
        if (!dependent.kin || !LIST_PUSH(ancestry->arena, &kin->dependents, dependent, err))
            return false;
    }
    return rows_ok(&rows, err);
}

/* A place among a release's dependents. */
struct step {
    struct kin *kin;
    size_t next;
    bool has_parent;
};

/* `parent` is null when there are no more. */
static bool next_parent(struct ancestry *ancestry, struct str sandbox, struct step *step, struct kin **parent,
                        struct err *err)
{
    if (!step->kin->is_read && !(read_dependents(ancestry, step->kin, MENTION_DEPENDENCY, err) &&
                                 read_dependents(ancestry, step->kin, MENTION_CONDITIONAL, err)))
        return false;
    step->kin->is_read = true;
    for (*parent = NULL; !*parent && step->next < step->kin->dependents.count; step->next++) {
        const struct dependent *dependent = &step->kin->dependents.items[step->next];
        struct arrival_row key = { .package = dependent->kin->purl,
                                   .sandbox = sandbox,
                                   .file = dependent->file };
        if (!arrival_rows_find(ancestry->db, &key, &key.index, err))
            return false;
        *parent = key.index == ARRIVAL_NONE ? NULL : dependent->kin;
        ancestry->is_in_doubt |= *parent && dependent->is_conditional;
    }
    step->has_parent |= *parent != NULL;
    return true;
}

static bool is_new_to_search(const struct ancestry *ancestry, struct kin *kin)
{
    bool is_new = kin->last_search != ancestry->searches;
    kin->last_search = ancestry->searches;
    return is_new;
}

static bool find_parents(struct ancestry *ancestry, struct arena *arena, struct str sandbox,
                         struct str release, str_list *out, struct err *err)
{
    struct step step = { .kin = kin_of(ancestry, release, err) };
    ancestry->searches++;
    for (struct kin *parent; step.kin && next_parent(ancestry, sandbox, &step, &parent, err);) {
        if (!parent)
            return true;
        if (is_new_to_search(ancestry, parent) && !LIST_PUSH(arena, out, parent->purl, err))
            return false;
    }
    return false;
}

typedef LIST(struct step) trail;

static bool climb(const struct ancestry *ancestry, struct arena *arena, trail *steps, struct kin *kin,
                  struct err *err)
{
    struct step step = { .kin = kin };
    return !is_new_to_search(ancestry, kin) || LIST_PUSH(arena, steps, step, err);
}

static bool take_path(struct arena *arena, const trail *steps, str_list *out, struct err *err)
{
    out->count = 0;
    for (size_t i = steps->count; i-- > 0;)
        if (!LIST_PUSH(arena, out, steps->items[i].kin->purl, err))
            return false;
    return true;
}

/* The path ends in the release. If all ways up end in a cycle, it starts in one. */
static bool find_path(struct ancestry *ancestry, struct arena *arena, struct str sandbox, struct str release,
                      str_list *out, struct err *err)
{
    trail steps = { 0 };
    struct kin *parent = kin_of(ancestry, release, err);
    ancestry->searches++;
    if (!parent || !climb(ancestry, arena, &steps, parent, err))
        return false;
    while (steps.count) {
        struct step *top = &steps.items[steps.count - 1];
        if (!next_parent(ancestry, sandbox, top, &parent, err))
            return false;
        if (!top->has_parent)
            return take_path(arena, &steps, out, err);
        if (parent ? !climb(ancestry, arena, &steps, parent, err)
                   : !out->count && !take_path(arena, &steps, out, err))
            return false;
        steps.count -= !parent;
    }
    return true;
}

static bool search_index(struct ancestry *ancestry, struct arena *arena, struct str sandbox,
                         struct str release, struct descent *out, struct err *err)
{
    *out = (struct descent){ 0 };
    return find_parents(ancestry, arena, sandbox, release, &out->parents, err) &&
           (out->parents.count ? find_path(ancestry, arena, sandbox, release, &out->path, err)
                               : LIST_PUSH(arena, &out->path, release, err));
}

/* Breadth first from the roots, so that `above` leads from each node to one by a shortest way. */
static bool link_upwards(struct arena *arena, const struct graph *graph, size_t above[], struct err *err)
{
    LIST(size_t) queue = { 0 };
    for (size_t i = 0; i < graph->count; i++) {
        above[i] = graph->nodes[i].is_root ? i : SIZE_MAX;
        if (graph->nodes[i].is_root && !LIST_PUSH(arena, &queue, i, err))
            return false;
    }
    for (size_t at = 0; at < queue.count; at++) {
        const struct graph_node *node = &graph->nodes[queue.items[at]];
        for (size_t i = 0; i < node->children.count; i++) {
            size_t child = (size_t)(node->children.items[i] - graph->nodes);
            if (above[child] != SIZE_MAX)
                continue;
            above[child] = queue.items[at];
            if (!LIST_PUSH(arena, &queue, child, err))
                return false;
        }
    }
    return true;
}

static bool descend(struct arena *arena, const struct graph *graph, size_t at, struct descent *out,
                    struct err *err)
{
    const struct graph_node *node = &graph->nodes[at];
    size_t *above = ARENA_NEW(arena, size_t, graph->count, err);
    if (!above || !link_upwards(arena, graph, above, err))
        return false;
    *out = (struct descent){ 0 };
    for (size_t i = 0; i < node->parents.count; i++) {
        struct str purl = node->parents.items[i]->purl;
        if (!(i && str_eq(purl, node->parents.items[i - 1]->purl)) &&
            !LIST_PUSH(arena, &out->parents, purl, err))
            return false;
    }
    size_t length = 1;
    for (size_t step = at; above[step] != step; step = above[step])
        length++;
    out->path = (str_list){ ARENA_NEW(arena, struct str, length, err), length, length };
    for (; out->path.items && length; at = above[at])
        out->path.items[--length] = graph->nodes[at].purl;
    return out->path.items;
}

static bool search_graph(struct db *db, struct arena *arena, struct str sandbox, struct str release,
                         struct descent *out, struct err *err)
{
    struct inventory inventory = inventory_start(arena, sandbox);
    struct graph graph;
    if (!inventory_catch_up(&inventory, db, err) || !graph_resolve(arena, &inventory, &graph, err))
        return false;
    for (size_t i = 0; i < graph.count; i++)
        if (str_eq(graph.nodes[i].purl, release))
            return descend(arena, &graph, i, out, err);
    return true;
}

bool ancestry_trace(struct ancestry *ancestry, struct arena *arena, struct str sandbox, struct str release,
                    struct descent *out, struct err *err)
{
    ancestry->is_in_doubt = false;
    return search_index(ancestry, arena, sandbox, release, out, err) &&
           (!ancestry->is_in_doubt || search_graph(ancestry->db, arena, sandbox, release, out, err));
}
