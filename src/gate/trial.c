#include "gate/trial.h"

#include "policy/nearest.h"

#define SIDE_WALK_MS (10 * SECOND_MS) /* for a walk that an answer can do without */
#define FORESIGHT_ROUNDS_MAX 16

/* Beyond max_fallback lies all of history, so an unbounded walk stops as soon as it has failed. */
static struct choice *choose_among(struct expedition *expedition, struct chart *chart, file_list candidates,
                                   const struct walk_options *options, struct err *err)
{
    for (;;) {
        struct walk *walk = walk_new(expedition->atlas, options, err);
        struct choice *root = walk ? walk_files(walk, chart, candidates, err) : NULL;
        if (!root)
            return NULL;
        bool ran = expedition_run(expedition, options->is_bounded ? NULL : &root->is_broken, err);
        walk->is_abandoned = true;
        if (!ran || !walk_conclude(walk, err))
            return NULL;
        if (walk_is_outdated(walk))
            continue;
        if (options->is_bounded || !root->is_broken)
            expedition_remember(expedition, walk);
        return root;
    }
}

static bool only_the_bound_refutes(const struct node *node)
{
    for (size_t i = 0; i < node->edges.count; i++)
        if (node->edges.items[i].choice->is_broken && !node->edges.items[i].choice->outlook.rests_on_bound)
            return false;
    return node->outlook.rests_on_bound;
}

/* Gives the deadline to put back afterwards. */
static int64_t hurry(struct expedition *expedition)
{
    int64_t deadline_ms = expedition->deadline_ms;
    expedition->deadline_ms = MIN(deadline_ms, monotonic_ms() + SIDE_WALK_MS);
    return deadline_ms;
}

/* A lockfile may rest on older releases, which the fault does not touch, or which alone are cached. */
static bool is_clean_despite_faults(struct expedition *expedition, struct chart *chart, file_list alone,
                                    struct walk_options options)
{
    struct err unknown;
    int64_t deadline_ms = hurry(expedition);
    options.faults_refute = true;
    const struct choice *root = choose_among(expedition, chart, alone, &options, &unknown);
    expedition->deadline_ms = deadline_ms;
    return root && !root->is_broken;
}

static struct walk_options options_at(struct expedition *expedition, int64_t at_ms)
{
    struct walk_options options = expedition_options(expedition);
    if (at_ms != options.now_ms)
        options.is_remembered = NULL;
    options.foresees = at_ms > options.now_ms;
    options.now_ms = at_ms;
    return options;
}

/* The bounded walk comes first: it is the one that listings share, and it mostly settles the matter. */
static bool find_flaw(struct expedition *expedition, struct chart *chart, struct walk_options options,
                      struct facts *facts, struct err *err)
{
    file_list alone = { 0 };
    struct choice *root = LIST_PUSH(expedition->arena, &alone, facts->file, err)
                              ? choose_among(expedition, chart, alone, &options, err)
                              : NULL;
    options.is_bounded = false;
    if (root && root->is_broken && only_the_bound_refutes(root->blamed))
        root = choose_among(expedition, chart, alone, &options, err);
    if (root && root->outlook.fault && !is_clean_despite_faults(expedition, chart, alone, options)) {
        *err = *root->outlook.fault;
        return false;
    }
    struct facts found = { 0 };
    if (!root || (root->is_broken && !node_facts(root->blamed, &found, err)))
        return false;
    facts->flaw = found.flaw;
    return true;
}

static bool look_inside(struct expedition *expedition, struct chart *chart, struct facts *facts,
                        bool may_download, struct err *err)
{
    struct contents *contents = atlas_contents(expedition->atlas, chart, facts->file, may_download, err);
    if (!contents || !expedition_fetch(expedition, &contents->lack, err))
        return false;
    *facts = chart_facts(chart, facts->file, contents);
    return true;
}

bool trial_judge(struct expedition *expedition, struct chart *chart, const struct listed_file *file,
                 int64_t at_ms, struct finding *out, struct err *err)
{
    const struct profile *profile = expedition->atlas->profile;
    struct facts facts = facts_of(&chart->facts, file);
    if (!policy_decide(&facts, profile, at_ms).refused && !look_inside(expedition, chart, &facts, true, err))
        return false;
    if (!policy_decide(&facts, profile, at_ms).refused &&
        !find_flaw(expedition, chart, options_at(expedition, at_ms), &facts, err) &&
        mandate_enforces_trees(expedition->mandate))
        return false;
    *out = (struct finding){ .facts = facts, .verdict = policy_decide(&facts, profile, at_ms) };
    rule_set rules = out->verdict.refused && facts.flaw ? facts.flaw->verdict.refused : out->verdict.refused;
    return bearings_confirm_refusal(&expedition->bearings, chart->facts.ecosystem, rules, err);
}

/* Finds what a young release would still be refused for, were it waived now. */
static bool look_past_youth(struct expedition *expedition, struct chart *chart, struct facts *facts,
                            struct err *err)
{
    struct walk_options options = expedition_options(expedition);
    options.foresees = options.waives_youth = true;
    return look_inside(expedition, chart, facts, false, err) &&
           find_flaw(expedition, chart, options, facts, err);
}

/* A walk tells a time before which its flaw cannot clear; another, as of then, may find more behind it. */
static void foresee(struct expedition *expedition, struct chart *chart, struct finding *finding)
{
    const struct atlas *atlas = expedition->atlas;
    struct facts then = finding->facts;
    struct err unknown;
    bool may_pass =
        finding->verdict.eligible_ms != TIME_NEVER || !(finding->verdict.refused & ~RULES_OF_YOUTH);
    if (!may_pass || (!then.flaw && !look_past_youth(expedition, chart, &then, &unknown)))
        return;
    for (int round = 0; round < FORESIGHT_ROUNDS_MAX; round++) {
        finding->facts = then;
        finding->verdict = policy_decide(&then, atlas->profile, atlas->now_ms);
        int64_t eligible_ms = finding->verdict.eligible_ms;
        if (eligible_ms == TIME_NEVER ||
            !find_flaw(expedition, chart, options_at(expedition, eligible_ms), &then, &unknown) || !then.flaw)
            return;
    }
}

static void suggest(struct expedition *expedition, struct chart *chart, struct finding *finding)
{
    struct walk_options options = expedition_options_in_force(expedition);
    file_list nearest;
    struct err unknown;
    if (!nearest_releases(expedition->arena, &chart->facts, finding->facts.file, &nearest, &unknown) ||
        !nearest.count)
        return;
    const struct choice *root = choose_among(expedition, chart, nearest, &options, &unknown);
    if (!root || !root->pick || root->outlook.fault)
        return;
    struct facts facts = facts_of(&chart->facts, root->pick->file);
    bool may_be_as_risky = finding->verdict.refused & RULE_BIT(RULE_SCRIPT_RISK) && facts.file->routes &&
                           !facts_are_scanned(&facts);
    if (!may_be_as_risky)
        finding->suggestion = facts.version;
}

void trial_advise(struct expedition *expedition, struct chart *chart, struct finding *finding)
{
    if (!chart->facts.listing || finding->facts.hash_conflict)
        return;
    int64_t deadline_ms = hurry(expedition);
    if (mandate_enforces_trees(expedition->mandate) && finding->facts.file)
        foresee(expedition, chart, finding);
    suggest(expedition, chart, finding);
    expedition->deadline_ms = deadline_ms;
}
