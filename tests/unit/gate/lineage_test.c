/* The rules that compare a release with its line, on listings of real npm form. */
#include "support/unit.h"

#include "base/clock.h"
#include "base/emit.h"
#include "npm/npm.h"
#include "policy/decide.h"

#define NOW (20000 * DAY_MS)

static const struct profile profile = { .suspect_age_ms = 30 * DAY_MS,
                                        .provenance = PROVENANCE_NO_DOWNGRADE };

/* "1.0.0 400 ap": the version, its age in days, and any of attested, attested from elsewhere, latest, a
 * postinstall and a preinstall (a, e, l, p and q). */
static void emit_release(struct buf *json, struct str traits)
{
    emit_object(json, NULL);
    emit_cstr(json, "repository", str_contains(traits, "e") ? "other/ui" : "acme/ui");
    emit_object(json, "scripts");
    emit_optional(json, "postinstall", str_contains(traits, "p") ? STR("true") : STR_NONE);
    emit_optional(json, "preinstall", str_contains(traits, "q") ? STR("true") : STR_NONE);
    emit_object_end(json);
    emit_object(json, "dist");
    emit_cstr(json, "tarball", "ui.tgz");
    emit_json(json, "attestations",
              str_contains(traits, "a") || str_contains(traits, "e") ? STR("{}") : STR_NONE);
    emit_object_end(json);
    emit_object_end(json);
}

static struct package_facts package_of(struct str history)
{
    struct buf versions = buf_start(test_arena, 64 * MIB), times = buf_start(test_arena, 64 * MIB);
    struct str latest = STR_NONE, body;
    for (struct str traits, version, age; str_next(&history, ',', &traits);) {
        int64_t days = 0;
        traits = str_trim(traits);
        assert_true(str_next(&traits, ' ', &version) && str_next(&traits, ' ', &age) &&
                    str_to_int(age, &days));
        emit_name(&versions, version);
        emit_release(&versions, traits);
        emit_name(&times, version);
        emit_time(&times, NULL, NOW - days * DAY_MS);
        latest = str_contains(traits, "l") ? version : latest;
    }
    struct listing *listing = ARENA_NEW(test_arena, struct listing, 1, &test_err);
    struct package_facts package = { .ecosystem = &ecosystem_npm, .name = STR("ui"), .listing = listing };
    assert_ok(listing);
    listing->name = package.name;
    assert_ok(arena_printf(test_arena, &body, &test_err,
                           "{\"versions\":{%s},\"time\":{%s},\"dist-tags\":{\"latest\":\"" STR_FMT "\"}}",
                           versions.ptr, times.ptr, STR_ARG(latest)));
    assert_ok(ecosystem_npm.parse(test_arena, &(struct page){ .body = body }, listing, &test_err));
    assert_ok(releases_of(test_arena, &ecosystem_npm, listing, &package.releases, &test_err));
    return package;
}

struct history_case {
    const char *history, *held;
};

static void assert_held(enum rule rule, const struct history_case cases[], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct package_facts package = package_of(str_from(cases[i].history));
        struct buf held = BUF_ON_STACK(KIB);
        for (size_t at = 0; at < package.listing->files.count; at++) {
            struct facts facts = facts_of(&package, &package.listing->files.items[at]);
            struct verdict verdict = policy_decide(&facts, &profile, NOW);
            if (!(verdict.refused & RULE_BIT(rule)))
                continue;
            buf_addf(&held, "%s" STR_FMT, held.len ? " " : "", STR_ARG(facts.version));
            assert_in_range(verdict.eligible_ms, NOW + 1, facts.file->date.ms + profile.suspect_age_ms);
        }
        if (!str_is(buf_text(&held), cases[i].held))
            fail_msg("%s: held \"%s\"", cases[i].history, held.ptr);
    }
}

TEST(a_release_that_gains_code_waits)
{
    static const struct history_case cases[] = {
        { "1.0.0 400, 1.0.1 5 p", "1.0.1" },
        { "1.0.0 400, 1.0.1 30 p", "" },
        { "1.0.0 400 p, 1.0.1 5 p", "" },
        { "1.0.0 400 p, 1.0.1 5 pq", "1.0.1" },
        { "1.0.0 400, 1.0.1 10 p, 1.0.2 5 p", "1.0.1 1.0.2" },
        { "1.0.0 400, 1.0.1 40 p, 1.0.2 5 p", "" },
        { "1.0.0 400, 1.0.1 35 p, 1.0.2 10 p", "" },
        { "1.0.0 400, 1.0.1 35 p, 1.0.2 20, 1.0.3 10 p", "1.0.3" },
        { "1.0.0 400 p, 1.1.0 200, 1.2.0 5 p", "1.2.0" },
        { "1.0.0 400, 2.0.0 5 p", "2.0.0" },
        { "1.0.0 400 p, 2.0.0 200, 1.0.1 5 p", "" },
        { "1.0.0 400, 2.0.0 200 p, 1.0.1 5 p", "1.0.1" },
        { "1.0.0 400, 1.1.0-rc.1 100 p, 1.1.0 5 p", "1.1.0" },
        { "1.0.0 400, 1.1.0-rc.1 5 p", "1.1.0-rc.1" },
        { "1.0.0 5 p", "" },
        { "1.0.0 400 p, 1.1.0 200, 1.0.1 5 pl", "1.0.1" },
        { "1.0.0 5, 1.0.1 5 p, 1.0.2 5 p", "1.0.1" }, /* as a mirror without dates shows them */
    };
    assert_held(RULE_NEW_INSTALL_SCRIPT, cases, COUNT(cases));
}

TEST(a_release_that_loses_provenance_waits)
{
    static const struct history_case cases[] = {
        { "1.0.0 400 a, 1.0.1 5", "1.0.1" },
        { "1.0.0 400 a, 1.0.1 30", "" },
        { "1.0.0 400, 1.0.1 5 a", "" },
        { "1.0.0 400 a, 1.0.1 10, 1.0.2 5", "1.0.1 1.0.2" },
        { "1.0.0 400 a, 1.1.0 200, 1.2.0 5", "1.2.0" },
        { "1.0.0 400, 1.1.0 10 a, 1.2.0 5", "1.2.0" },
        { "1.0.0 400 a, 2.0.0 10, 2.0.1 5", "2.0.0 2.0.1" },
        { "1.0.0 400 a, 2.0.0 200, 2.0.1 5", "" },
        { "6.0.0 400, 7.0.0 200 a, 6.0.1 5", "" },
        { "1.2.0 400, 1.3.0 200 a, 1.2.1 5", "" },
        { "0.30.3 400, 1.14.0 200 a, 0.30.4 5, 1.14.1 5", "1.14.1" },
        { "1.0.0 400, 1.3.0 200 a, 1.0.1 5 l", "1.0.1" },
        { "1.3.0 200 a, 0.9.9 5 l", "0.9.9" },
        { "6.0.0 400, 7.0.0 200 a, 6.0.1 5 l", "" },
        { "1.0.0 400 a, 1.1.0-rc.1 5", "" },
        { "1.0.0 400, 1.1.0-rc.1 100 a, 1.1.0 5", "" },
        { "1.0.0 400 a, 1.1.0-rc.1 5 l", "1.1.0-rc.1" },
        { "1.0.0 400 a, 1.0.1 10 e, 1.0.2 5 e", "1.0.1 1.0.2" },
        { "1.0.0 400 a, 1.0.1 100 e, 1.0.2 5 e", "" },
    };
    assert_held(RULE_PROVENANCE_DOWNGRADE, cases, COUNT(cases));
}

TEST(leaps_find_what_single_steps_do)
{
    struct buf history = buf_start(test_arena, MIB);
    for (unsigned i = 0; i < 2000; i++) /* one in seven is a backport, by its date */
        buf_addf(&history, "1.%u.0 %u,", i, i % 7 == 3 ? i * i % 50 : 4000 - 2 * i);
    struct package_facts package = package_of(buf_text(&history));
    for (size_t at = 1; at < package.listing->files.count; at++) {
        const struct release *release = package.releases[at], *expected = release->before;
        size_t lower = at - 1;
        while (package.releases[lower]->ms > release->ms)
            lower--;
        assert_ptr_equal(expected, package.releases[lower]);
        while (expected->before && expected->ms > release->ms - 300 * DAY_MS)
            expected = expected->before;
        assert_ptr_equal(release_baseline(release, 300 * DAY_MS), expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_release_that_gains_code_waits),
        UNIT_TEST(a_release_that_loses_provenance_waits),
        UNIT_TEST(leaps_find_what_single_steps_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
