#include "gate/steering.h"

/* Hiding helps if it leads to a clean release, or if there is none. Where only max_fallback stands in the way
 * it would lead too far back; and a changed file should be seen, not silently passed over. */
static bool should_hide(const struct choice *choice, const struct node *node)
{
    return !(node->verdict.refused & RULE_BIT(RULE_INTEGRITY)) &&
           !(choice->is_broken && choice->outlook.rests_on_bound);
}

static bool add_steer(struct steering *steering, const struct choice *choice, const struct node *node,
                      struct err *err)
{
    struct steer *steer = map_get(&steering->steers, node->file->version);
    bool hides = should_hide(choice, node);
    if (!steer) {
        if (!(steer = ARENA_NEW(steering->steers.arena, struct steer, 1, err)) ||
            !node_facts(node, &steer->facts, err) ||
            !map_put(&steering->steers, node->file->version, steer, err))
            return false;
        steer->is_hidden = true;
    }
    steer->has_fallback = steer->has_fallback || (hides && !choice->is_broken);
    steer->is_hidden = steer->has_fallback || (steer->is_hidden && hides);
    return true;
}

static bool add_steers(struct steering *steering, const struct choice *choice, struct err *err)
{
    if (choice->outlook.fault)
        steering->term.until_ms = steering->term.from_ms;
    for (size_t i = 0; i < choice->passed.count; i++)
        if (verdict_is_setback(&choice->passed.items[i]->verdict) &&
            !add_steer(steering, choice, choice->passed.items[i], err))
            return false;
    return true;
}

/* Candidates come from the caller's own listing, which a refresh during the walk must not replace. */
static bool add_roots(struct walk *walk, struct chart *chart, const str_list *ranges, choice_list *out,
                      struct err *err)
{
    struct arena *arena = walk->atlas->arena;
    for (size_t i = 0; i < ranges->count; i++) {
        file_list candidates;
        if (!chart->facts.ecosystem->candidates(arena, chart->facts.listing, ranges->items[i], &candidates,
                                                err))
            return false;
        struct choice *root = candidates.count ? walk_files(walk, chart, candidates, err) : NULL;
        if (candidates.count && (!root || !LIST_PUSH(arena, out, root, err)))
            return false;
    }
    return true;
}

bool steering_find(struct expedition *expedition, struct chart *chart, const str_list *ranges,
                   struct steering *out, struct err *err)
{
    struct walk_options options = expedition_options_in_force(expedition);
    struct walk *walk;
    choice_list roots;
    do {
        roots = (choice_list){ 0 };
        if (!(walk = walk_new(expedition->atlas, &options, err)) ||
            !add_roots(walk, chart, ranges, &roots, err) || !expedition_run(expedition, NULL, err) ||
            !walk_conclude(walk, err))
            return false;
    } while (walk_is_outdated(walk));
    expedition_remember(expedition, walk);

    *out = (struct steering){
        &chart->facts, options.now_ms, { .arena = expedition->arena }, expedition_term(expedition)
    };
    for (size_t i = 0; i < roots.count; i++)
        if (!add_steers(out, roots.items[i], err))
            return false;
    return true;
}
