#include "gate/steering.h"

#include "gate/examiner.h"

#define LINES_MAX 16
#define ANSWERS_MAX 12 /* about the code in a listing's picks, which is four to six files' worth */
#define ALL_ANSWERS_MS (20 * SECOND_MS)
#define EXAMINED_SIZE_MAX ((int64_t)(64 * MIB))

/* A way by which clients may come to a package. */
struct approach {
    file_list candidates;
    bool is_a_guess;
};
typedef LIST(struct approach) approaches;

/* Hiding helps if it leads to a clean release, or if there is none. Where only max_fallback stands in the way
 * it would lead too far back; and a changed file should be seen, not silently passed over. */
static bool should_hide(const struct choice *choice, const struct node *node)
{
    return !(node->verdict.refused & RULE_BIT(RULE_INTEGRITY)) &&
           !(choice->is_broken && choice->outlook.rests_on_bound);
}

static bool add_steer(struct steering *steering, const struct choice *choice, const struct node *node,
                      bool is_a_guess, struct err *err)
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
    steer->is_likely_wanted = steer->is_likely_wanted || !is_a_guess;
    if (hides && choice->pick && !steer->fallback.len)
        steer->fallback = choice->pick->file->version;
    steer->is_hidden = steer->fallback.len || (steer->is_hidden && hides);
    return true;
}

static bool add_steers(struct steering *steering, const struct choice *choice, bool is_a_guess,
                       struct err *err)
{
    if (choice->outlook.fault)
        steering->term.until_ms = steering->term.from_ms;
    for (size_t i = 0; i < choice->passed.count; i++)
        if (verdict_is_setback(&choice->passed.items[i]->verdict) &&
            !add_steer(steering, choice, choice->passed.items[i], is_a_guess, err))
            return false;
    return true;
}

/* Candidates come from the caller's own listing, which a refresh during the walk must not replace. */
static bool add_range(struct arena *arena, const struct package_facts *package, struct str range,
                      approaches *out, struct err *err)
{
    file_list candidates;
    return package->ecosystem->candidates(arena, package->listing, range, &candidates, err) &&
           (!candidates.count || LIST_PUSH(arena, out, ((struct approach){ candidates, false }), err));
}

/* A project's own range reaches an older line without any walk knowing. That matters if the line's newest
 * release is refused, since the fall from it must be bounded; or if it is recent, since hijackers publish to
 * older lines too. The latter is not worth it where a tree can be read only by downloading. */
static bool is_worth_walking(const struct atlas *atlas, const struct package_facts *package,
                             const struct listed_file *newest)
{
    const struct profile *profile = atlas->profile;
    struct facts facts = facts_of(package, newest);
    struct verdict verdict = policy_decide(&facts, profile, atlas->now_ms);
    bool is_sdist = newest->routes & ROUTE_BIT(ROUTE_BUILD); /* as all were, long ago */
    rule_set commonplace = RULE_BIT(RULE_URL_DEPENDENCY) | (is_sdist ? RULE_BIT(RULE_INSTALL_SCRIPT) : 0);
    if (verdict.refused & ~commonplace && verdict_is_setback(&verdict))
        return true;
    return !package->ecosystem->summarize && newest->date.source == DATE_PUBLISHED &&
           newest->date.ms >= atlas->now_ms - profile->min_version_age_ms - profile->max_fallback_ms;
}

static bool add_lines(const struct atlas *atlas, const struct package_facts *package, file_list rest,
                      approaches *out, struct err *err)
{
    for (size_t limit = out->count + LINES_MAX; rest.count && out->count < limit;) {
        file_list line = { .items = rest.items };
        for (; rest.count && str_eq(file_line(rest.items[0]), file_line(line.items[0]));
             rest.items++, rest.count--)
            line.count++;
        if (is_worth_walking(atlas, package, line.items[0]) &&
            !LIST_PUSH(atlas->arena, out, ((struct approach){ line, true }), err))
            return false;
    }
    return true;
}

static bool add_usual_approaches(const struct atlas *atlas, const struct package_facts *package,
                                 approaches *out, struct err *err)
{
    if (!add_range(atlas->arena, package, STR_NONE, out, err) ||
        (out->count && !add_lines(atlas, package, out->items[0].candidates, out, err)))
        return false;
    const entry_list *entries = &package->standing.entries;
    for (size_t i = 0; i < MIN(entries->count, REACHED_RANGES_MAX); i++)
        if (entries->items[i]->verb == VERB_ALLOW && entries->items[i]->range &&
            !add_range(atlas->arena, package, entries->items[i]->range_text, out, err))
            return false;
    return true;
}

static bool find_approaches(struct expedition *expedition, const struct chart *chart, struct str selector,
                            approaches *out, struct err *err)
{
    struct arena *arena = expedition->arena;
    str_list reached = { 0 };
    if (selector.len)
        return arena_printf(arena, &selector, err, "%s" STR_FMT,
                            chart->facts.ecosystem->dialect->exact_operator, STR_ARG(selector)) &&
               add_range(arena, &chart->facts, selector, out, err);
    if (!add_usual_approaches(expedition->atlas, &chart->facts, out, err) ||
        !memo_ranges(expedition->mandate->memo, arena, chart->source, &reached, err))
        return false;
    for (size_t i = 0; i < reached.count; i++)
        if (!add_range(arena, &chart->facts, reached.items[i], out, err))
            return false;
    return true;
}

/* The roots are the walk's first choices. */
static struct walk *walk_approaches(struct expedition *expedition, struct chart *chart, const approaches *all,
                                    struct err *err)
{
    struct walk_options options = expedition_options_in_force(expedition);
    struct walk *walk = walk_new(expedition->atlas, &options, err);
    for (size_t i = 0; walk && i < all->count; i++)
        if (!walk_files(walk, chart, all->items[i].candidates, err))
            return NULL;
    return walk && expedition_run(expedition, NULL, err) && walk_conclude(walk, err) ? walk : NULL;
}

/* Where code is stripped or refused, a client cannot be told at the download: it has taken the hash by then,
 * and does not fall back. So what it is likely to pick is looked into first. True if something was learned; a
 * failure is left for the download to report. */
static bool examine_a_pick(struct expedition *expedition, struct chart *chart, const approaches *all,
                           const struct walk *walk, int64_t deadline_ms)
{
    const struct atlas *atlas = expedition->atlas;
    if (atlas->profile->install_scripts == INSTALL_SCRIPTS_FLAG ||
        atlas->profile->audited & RULE_BIT(RULE_INSTALL_SCRIPT))
        return false;
    for (size_t i = 0; i < all->count; i++) {
        const struct node *pick = walk->choices.items[i]->pick;
        if (!pick || all->items[i].is_a_guess || pick->file->is_for_elsewhere ||
            pick->file->size > EXAMINED_SIZE_MAX)
            continue;
        struct facts facts = facts_of(&chart->facts, pick->file);
        struct question question = question_about_code(&facts, atlas->profile, &pick->verdict, atlas->now_ms);
        struct err unanswered;
        if (!question.kind)
            continue;
        if (examiner_answer(expedition->gate, expedition->mandate, chart->source, pick->file, question,
                            deadline_ms, &unanswered))
            return true;
        expedition->met_quota |= unanswered.kind == ERR_QUOTA;
        expedition->term.until_ms = expedition->term.from_ms; /* so that the next listing tries again */
        break;
    }
    return false;
}

static struct walk *walk_and_examine(struct expedition *expedition, struct chart *chart,
                                     const approaches *all, struct err *err)
{
    struct walk *walk = walk_approaches(expedition, chart, all, err);
    int64_t deadline_ms = monotonic_ms() + ALL_ANSWERS_MS;
    for (int answers = 0; walk; walk = walk_approaches(expedition, chart, all, err)) {
        if (walk_is_outdated(walk))
            continue;
        if (answers == ANSWERS_MAX || !examine_a_pick(expedition, chart, all, walk, deadline_ms))
            break;
        answers++;
    }
    return walk;
}

bool steering_find(struct expedition *expedition, struct chart *chart, struct str selector,
                   struct steering *out, struct err *err)
{
    approaches all = { 0 };
    struct walk *walk;
    if (!find_approaches(expedition, chart, selector, &all, err))
        return false;
    if (!(walk = walk_and_examine(expedition, chart, &all, err)))
        return false;
    expedition_remember(expedition, walk);

    *out = (struct steering){
        &chart->facts, walk->options.now_ms, { .arena = expedition->arena }, expedition_term(expedition)
    };
    for (size_t i = 0; i < all.count; i++)
        if (!add_steers(out, walk->choices.items[i], all.items[i].is_a_guess, err))
            return false;
    return true;
}
