/* Holds the walk against a naive model, on random graphs with cycles whose facts arrive in random order. */
#include "support/unit.h"

#include "base/clock.h"
#include "npm/npm.h"
#include "policy/walk.h"

#define NOW (20000 * DAY_MS)
#define GRAPHS 3000
#define PACKAGES_MAX 9
#define VERSIONS_MAX 6
#define NEEDS_PER_RELEASE_MAX 3
#define FALLBACK_DAYS 45

enum condition {
    FINE,
    YOUNG,
    DENIED,
};

/* The versions 1.0.0, 1.1.0 and so on go by their middle number. */
struct span {
    int package, lowest, highest;
};

struct made_release {
    enum condition condition;
    int age_days;
    int need_count;
    struct span needs[NEEDS_PER_RELEASE_MAX];
};

struct graph {
    int package_count;
    int version_counts[PACKAGES_MAX]; /* with none, the name does not exist */
    struct made_release releases[PACKAGES_MAX][VERSIONS_MAX];
};

struct model {
    const struct graph *graph;
    bool is_bounded;
    bool is_offered[PACKAGES_MAX][VERSIONS_MAX];
};

static const char *const names[PACKAGES_MAX] = { "a", "b", "c", "d", "e", "f", "g", "h", "i" };

static const struct profile profile = {
    .min_version_age_ms = 3 * DAY_MS,
    .max_fallback_ms = FALLBACK_DAYS * DAY_MS,
};

static uint64_t seed;

static int below(int limit)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (int)((seed >> 33) % (uint64_t)limit);
}

static struct span random_span(const struct graph *graph, int package)
{
    int count = MAX(graph->version_counts[package], 1), lowest = below(3) ? 0 : below(count);
    return (struct span){ package, lowest, below(3) ? VERSIONS_MAX : lowest + below(count - lowest) };
}

static void make_release(const struct graph *graph, int age_days, struct made_release *release)
{
    int first = below(graph->package_count), wanted = below(NEEDS_PER_RELEASE_MAX + 1);
    release->condition = !below(12) ? YOUNG : !below(6) ? DENIED : FINE;
    release->age_days = release->condition == YOUNG ? 1 : age_days;
    release->need_count = MIN(wanted, graph->package_count);
    for (int i = 0; i < release->need_count; i++)
        release->needs[i] = random_span(graph, (first + i) % graph->package_count);
}

static void make_graph(struct graph *graph)
{
    graph->package_count = 1 + below(PACKAGES_MAX);
    for (int package = 0; package < graph->package_count; package++)
        graph->version_counts[package] = below(30) ? 1 + below(VERSIONS_MAX) : 0;
    for (int package = 0; package < graph->package_count; package++)
        for (int version = 0, age_days = 600; version < graph->version_counts[package]; version++)
            make_release(graph, age_days -= 1 + below(70), &graph->releases[package][version]);
}

/* The version that a client gets, or -1. */
static int model_pick(const struct model *model, struct span span)
{
    int oldest = 0, newest = INT32_MAX;
    for (int version = MIN(span.highest, model->graph->version_counts[span.package] - 1);
         version >= span.lowest; version--) {
        const struct made_release *release = &model->graph->releases[span.package][version];
        if (model->is_offered[span.package][version])
            return model->is_bounded && oldest - newest > FALLBACK_DAYS ? -1 : version;
        if (release->condition != YOUNG) {
            oldest = MAX(oldest, release->age_days);
            newest = MIN(newest, release->age_days);
        }
    }
    return -1;
}

static bool model_withdraws_any(struct model *model)
{
    bool withdrew = false;
    for (int package = 0; package < model->graph->package_count; package++) {
        for (int version = 0; version < model->graph->version_counts[package]; version++) {
            const struct made_release *release = &model->graph->releases[package][version];
            bool is_clean = release->condition == FINE;
            for (int i = 0; i < release->need_count; i++)
                is_clean = is_clean && model_pick(model, release->needs[i]) >= 0;
            withdrew = withdrew || (model->is_offered[package][version] && !is_clean);
            model->is_offered[package][version] = model->is_offered[package][version] && is_clean;
        }
    }
    return withdrew;
}

static struct model model_of(const struct graph *graph, bool is_bounded)
{
    struct model model = { .graph = graph, .is_bounded = is_bounded };
    memset(model.is_offered, true, sizeof model.is_offered);
    while (model_withdraws_any(&model))
        continue;
    return model;
}

static struct str range_of(struct arena *arena, struct span span)
{
    struct str range;
    assert_ok(arena_printf(arena, &range, &test_err, ">=1.%d.0 <=1.%d.0", span.lowest, span.highest));
    return range;
}

static struct str packument_of(struct arena *arena, const struct graph *graph, int package)
{
    const struct made_release *releases = graph->releases[package];
    struct buf json = buf_start(arena, MIB);
    buf_adds(&json, "{\"versions\":{");
    for (int version = 0; version < graph->version_counts[package]; version++) {
        buf_addf(&json, "%s\"1.%d.0\":{\"dist\":{\"tarball\":\"x\"},\"dependencies\":{", version ? "," : "",
                 version);
        for (int i = 0; i < releases[version].need_count; i++)
            buf_addf(&json, "%s\"%s\":\"%s\"", i ? "," : "", names[releases[version].needs[i].package],
                     range_of(arena, releases[version].needs[i]).ptr);
        buf_adds(&json, "}}");
    }
    buf_adds(&json, "},\"time\":{");
    for (int version = 0; version < graph->version_counts[package]; version++)
        buf_addf(&json, "%s\"1.%d.0\":\"%s\"", version ? "," : "", version,
                 time_text(NOW - releases[version].age_days * DAY_MS).text);
    buf_adds(&json, "}}");
    return buf_text(&json);
}

static void supply(struct atlas *atlas, const struct graph *graph, struct chart *chart)
{
    struct arena *arena = atlas->arena;
    struct package_facts facts = chart->facts;
    int package = facts.name.ptr[0] - 'a';
    struct listing *listing = ARENA_NEW(arena, struct listing, 1, &test_err);
    assert_non_null(listing);
    listing->name = facts.name;
    assert_ok(ecosystem_npm.parse(arena, &(struct page){ .body = packument_of(arena, graph, package) },
                                  listing, &test_err));
    facts.listing = listing;
    facts.standing.changes_ms = TIME_NEVER;
    for (int version = 0; version < graph->version_counts[package]; version++) {
        struct str line;
        struct entry *denial;
        if (graph->releases[package][version].condition == DENIED)
            assert_ok(arena_printf(arena, &line, &test_err, "deny npm %s 1.%d.0", names[package], version) &&
                      entry_parse(arena, line, &denial, &test_err) &&
                      LIST_PUSH(arena, &facts.standing.entries, denial, &test_err));
    }
    atlas_supply_listing(atlas, chart, &facts, NULL, true);
}

/* Runs a few tasks or meets any one lack, by chance, until nothing is left. */
static void drive(struct atlas *atlas, const struct graph *graph)
{
    struct lack *lacks[PACKAGES_MAX];
    for (int count = 0; count || !STAILQ_EMPTY(&atlas->ready) || !STAILQ_EMPTY(&atlas->lacks);) {
        assert_ok(atlas_run(atlas, (size_t)below(4), &test_err));
        for (struct lack *lack; (lack = atlas_next_lack(atlas));)
            lacks[count++] = lack;
        if (count && below(2)) {
            int chosen = below(count);
            supply(atlas, graph, lacks[chosen]->chart);
            lacks[chosen] = lacks[--count];
        }
    }
}

static int version_of(const struct node *node)
{
    return node ? node->file->version.ptr[2] - '0' : -1;
}

/* Each step of a refusal's path is a release that is not offered, and the last is refused for itself. */
static void check_blame(const struct model *model, const struct node *node)
{
    struct facts facts;
    assert_ok(node_facts(node, &facts, &test_err));
    struct verdict verdict = policy_decide(&facts, &profile, NOW);
    assert_true(verdict.refused);
    assert_int_equal(verdict.refused == RULE_BIT(RULE_DEPENDENCY), facts.flaw != NULL);
    if (!facts.flaw)
        return;
    assert_true(facts.flaw->path.count >= 2);
    assert_true(facts.flaw->verdict.refused & ~RULE_BIT(RULE_DEPENDENCY));
    for (size_t i = 0; i + 1 < facts.flaw->path.count; i++) {
        const char *hop = facts.flaw->path.items[i].ptr; /* "a@1.2.0" */
        assert_false(model->is_offered[hop[0] - 'a'][hop[4] - '0']);
    }
}

struct tally {
    int offered, fallen_back, refused_by_tree, stuck;
};

static void check_choice(const struct model *model, struct span span, const struct choice *choice,
                         struct tally *tally)
{
    assert_null(choice->outlook.fault);
    assert_int_equal(version_of(choice->pick), model_pick(model, span));
    assert_int_equal(choice->is_broken, !choice->pick);
    if (choice->is_broken) {
        check_blame(model, choice->blamed);
        struct model unbounded = model_of(model->graph, false);
        assert_true(choice->outlook.rests_on_bound || model_pick(&unbounded, span) < 0);
    }
    tally->offered += !choice->is_broken;
    tally->fallen_back +=
        !choice->is_broken && choice->blamed && node_rule(choice->blamed) == RULE_DEPENDENCY;
    tally->refused_by_tree += choice->is_broken && node_rule(choice->blamed) == RULE_DEPENDENCY;
    tally->stuck += choice->is_stuck;
}

/* Requests come in random order: some while others are under way, some after those have finished. */
static void check_graph(bool is_bounded, struct tally *tally)
{
    struct graph graph;
    struct span spans[2 * PACKAGES_MAX];
    struct choice *choices[COUNT(spans)];
    make_graph(&graph);
    struct model model = model_of(&graph, is_bounded);
    AUTO(arena_free) struct arena *arena = arena_new(64 * MIB, &test_err);
    struct policy policy = { .profile = &profile };
    struct atlas *atlas = arena ? atlas_new(arena, &policy, NOW, &test_err) : NULL;
    struct walk *walk =
        atlas
            ? walk_new(atlas,
                       &(struct walk_options){ .profile = &profile, .now_ms = NOW, .is_bounded = is_bounded },
                       &test_err)
            : NULL;
    assert_non_null(walk);
    for (size_t i = 0; i < COUNT(spans); i++) {
        spans[i] = random_span(&graph, below(graph.package_count));
        struct chart *chart =
            atlas_chart(atlas, &ecosystem_npm, str_from(names[spans[i].package]), &test_err);
        assert_ok(chart && (choices[i] = walk_range(walk, chart, range_of(arena, spans[i]), &test_err)));
        if (!below(4))
            drive(atlas, &graph);
    }
    drive(atlas, &graph);
    assert_ok(walk_conclude(walk, &test_err));
    for (size_t i = 0; i < COUNT(spans); i++)
        check_choice(&model, spans[i], choices[i], tally);
}

static struct tally check_graphs(bool is_bounded)
{
    struct tally tally = { 0 };
    for (uint64_t graph = 1; graph <= GRAPHS; graph++) {
        seed = graph;
        check_graph(is_bounded, &tally);
    }
    /* The graphs are worth something only if every outcome is common among them. */
    assert_true(tally.offered > GRAPHS && tally.fallen_back > GRAPHS / 3 && tally.refused_by_tree > GRAPHS);
    return tally;
}

TEST(an_unbounded_walk_offers_what_the_model_does)
{
    assert_int_equal(check_graphs(false).stuck, 0);
}

TEST(a_bounded_walk_falls_back_as_far_as_the_model_does)
{
    assert_true(check_graphs(true).stuck > GRAPHS / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(an_unbounded_walk_offers_what_the_model_does),
        UNIT_TEST(a_bounded_walk_falls_back_as_far_as_the_model_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
