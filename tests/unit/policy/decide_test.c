#include "support/unit.h"

#include "base/clock.h"

#include "policy/explain.h"

#define NOW (20000 * DAY_MS)
#define PUBLISHED(days)                     \
    {                                       \
        DATE_PUBLISHED, NOW - (days)*DAY_MS \
    }
#define SEEN(days)                           \
    {                                        \
        DATE_FIRST_SEEN, NOW - (days)*DAY_MS \
    }
#define BASELINE           \
    {                      \
        DATE_BASELINE, NOW \
    }
#define NO_DATE         \
    {                   \
        DATE_UNKNOWN, 0 \
    }
#define PACKAGE_AGE RULE_BIT(RULE_PACKAGE_AGE)
#define VERSION_AGE RULE_BIT(RULE_VERSION_AGE)
#define NO_AGE RULE_BIT(RULE_UNKNOWN_AGE)

static const struct profile standard = {
    .min_version_age_ms = 3 * DAY_MS,
    .min_package_age_ms = 30 * DAY_MS,
    .unknown_age = UNKNOWN_AGE_DENY,
};

static const struct ecosystem npm = { .id = "npm", .dialect = &dialect_npm };
static const struct listing listing;
static const struct listed_file new_file = { .version = STR_INIT("1.0.0"), .date = PUBLISHED(1) };
static const struct package_facts new_package = {
    .ecosystem = &npm,
    .name = STR_INIT("tiny-pad"),
    .listing = &listing,
    .first_published = PUBLISHED(1),
};
static const struct facts brand_new = { .package = &new_package,
                                        .file = &new_file,
                                        .version = STR_INIT("1.0.0") };

TEST(the_age_rules)
{
    static const struct {
        struct date date, first_published, first_seen;
        enum unknown_age upstream;
        rule_set refused;
    } cases[] = {
        { PUBLISHED(3), PUBLISHED(30), NO_DATE, UNKNOWN_AGE_UNSET, 0 },
        { PUBLISHED(2), PUBLISHED(400), NO_DATE, UNKNOWN_AGE_UNSET, VERSION_AGE },
        { PUBLISHED(10), PUBLISHED(29), NO_DATE, UNKNOWN_AGE_UNSET, PACKAGE_AGE },
        { PUBLISHED(-1), PUBLISHED(-1), NO_DATE, UNKNOWN_AGE_UNSET, PACKAGE_AGE | VERSION_AGE },
        { SEEN(400), NO_DATE, SEEN(400), UNKNOWN_AGE_UNSET, NO_AGE },
        { BASELINE, NO_DATE, BASELINE, UNKNOWN_AGE_UNSET, NO_AGE },
        { SEEN(400), NO_DATE, SEEN(400), UNKNOWN_AGE_FIRST_SEEN, 0 },
        { SEEN(0), NO_DATE, SEEN(0), UNKNOWN_AGE_FIRST_SEEN, PACKAGE_AGE | VERSION_AGE },
        { SEEN(0), NO_DATE, BASELINE, UNKNOWN_AGE_FIRST_SEEN, VERSION_AGE },
        { BASELINE, NO_DATE, BASELINE, UNKNOWN_AGE_FIRST_SEEN, 0 },
        { SEEN(5), PUBLISHED(400), SEEN(5), UNKNOWN_AGE_FIRST_SEEN, 0 },
        /* A sighting makes a name old only where sightings are trusted. */
        { PUBLISHED(5), PUBLISHED(5), SEEN(400), UNKNOWN_AGE_UNSET, PACKAGE_AGE },
        { PUBLISHED(5), PUBLISHED(5), SEEN(400), UNKNOWN_AGE_FIRST_SEEN, 0 },
        { NO_DATE, NO_DATE, NO_DATE, UNKNOWN_AGE_FIRST_SEEN, NO_AGE },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct package_facts package = {
            .listing = &listing,
            .first_published = cases[i].first_published,
            .first_seen = cases[i].first_seen,
            .unknown_age = cases[i].upstream,
        };
        struct listed_file file = { .date = cases[i].date };
        struct facts facts = facts_of(&package, &file);
        if (policy_decide(&facts, &standard, NOW).refused != cases[i].refused)
            fail_msg("case %zu", i);
    }
}

TEST(a_refusal_ends_at_the_very_moment_that_it_names)
{
    struct verdict verdict = policy_decide(&brand_new, &standard, NOW);
    assert_int_equal(verdict.eligible_ms, NOW + 29 * DAY_MS);
    assert_string_equal(verdict_action(&verdict), "wait");
    assert_int_equal(policy_decide(&brand_new, &standard, verdict.eligible_ms - 1).refused, PACKAGE_AGE);
    assert_int_equal(policy_decide(&brand_new, &standard, verdict.eligible_ms).refused, 0);
}

TEST(no_moment_is_named_if_waiting_is_not_enough)
{
    struct facts facts = brand_new;
    facts.hash_conflict = true;
    struct verdict verdict = policy_decide(&facts, &standard, NOW);
    struct buf text = BUF_ON_STACK(KIB);
    explain_refusal(&text, &facts, &standard, &verdict, STR_NONE);
    assert_int_equal(rules_leading(verdict.refused), RULE_INTEGRITY);
    assert_int_equal(verdict.eligible_ms, TIME_NEVER);
    assert_false(str_contains(buf_text(&text), "wait"));
}

TEST(audit_mode_softens_only_what_it_may)
{
    struct profile profile = standard;
    profile.audited = PACKAGE_AGE;
    struct verdict verdict = policy_decide(&brand_new, &profile, NOW);
    assert_int_equal(verdict.refused, VERSION_AGE);
    assert_int_equal(verdict.audited, PACKAGE_AGE);
    assert_int_equal(verdict.eligible_ms, NOW + 2 * DAY_MS);

    profile.audited = ~(rule_set)0;
    assert_int_equal(policy_decide(&brand_new, &profile, NOW).refused, 0);
    assert_int_equal(policy_decide(&(struct facts){ .package = &new_package }, &profile, NOW).refused,
                     RULE_BIT(RULE_NOT_FOUND));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(the_age_rules),
        UNIT_TEST(a_refusal_ends_at_the_very_moment_that_it_names),
        UNIT_TEST(no_moment_is_named_if_waiting_is_not_enough),
        UNIT_TEST(audit_mode_softens_only_what_it_may),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
