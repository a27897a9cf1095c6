#include "base/scan.h"
#include "model/affected.h"
#include "support/unit.h"

#define ENTRY(type, events) "{'ranges':[{'type':'" type "','events':[" events "]}]}"
#define FROM(version) "{'introduced':'" version "'}"
#define FIXED(version) ",{'fixed':'" version "'}"
#define LAST(version) ",{'last_affected':'" version "'}"
#define LIMIT(version) ",{'limit':'" version "'}"

/* Single quotes stand for double ones. */
static const struct affected *read_entries(const struct dialect *dialect, const char *entries)
{
    char *json = (char *)test_format("[%s]", entries);
    for (char *quote; (quote = strchr(json, '\''));)
        *quote = '"';
    struct str root;
    assert_ok(scan_document(str_from(json), &root, &test_err));
    return affected_read(test_arena, dialect, root, &test_err);
}

static const struct {
    const struct dialect *dialect;
    const char *entries, *range, *inside, *outside;
} cases[] = {
    { &dialect_npm, ENTRY("SEMVER", FROM("0")), "*", "0.0.0-0 99.0.0 odd", "" },
    { &dialect_npm, ENTRY("SEMVER", FROM("1.0.0") FIXED("1.2.3")), ">=1.0.0 <1.2.3", "1.0.0 1.2.3-rc.1 odd",
      "1.0.0-rc.1 1.2.3 1.2.3+b 1.10.0" },
    { &dialect_npm, ENTRY("SEMVER", FROM("1.0.0") LAST("1.0.0")), ">=1.0.0 <=1.0.0", "1.0.0", "1.0.1-0" },
    { &dialect_npm, ENTRY("SEMVER", FROM("1.0.0") FIXED("1.0.0")), "<0.0.0-0", "", "1.0.0 2.0.0" },
    { &dialect_npm, ENTRY("SEMVER", FROM("2.0.0") FIXED("3.0.0") "," FROM("1.0.0") FIXED("2.0.0")),
      ">=1.0.0 <3.0.0", "2.0.0", "3.0.0" },
    { &dialect_npm, ENTRY("ECOSYSTEM", FROM("1") FIXED("1.4")), ">=1.0.0 <1.4.0", "1.3.9", "1.4.0" },
    { &dialect_npm, ENTRY("SEMVER", FROM("0") LIMIT("2.0.0") LIMIT("1.0.0")), "<2.0.0", "1.5.0", "2.0.0" },
    { &dialect_npm, ENTRY("SEMVER", FROM("0") LIMIT("*") LIMIT("1.0.0")), "*", "2.0.0", "" },
    { &dialect_npm, ENTRY("SEMVER", FROM("3.0.0") LIMIT("2.0.0")), "<0.0.0-0", "", "1.0.0 3.0.0" },
    { &dialect_npm, ENTRY("SEMVER", FROM("1.0.0") FIXED("soon")), ">=1.0.0", "9.0.0", "0.9.0" },
    { &dialect_npm, ENTRY("GIT", FROM("0")), "<0.0.0-0", "", "1.0.0" },
    { &dialect_npm, "{'versions':['3.0.0','0.5.0']}," ENTRY("SEMVER", FROM("0") FIXED("1.0.0")),
      "<1.0.0 || 3.0.0", "3.0.0", "2.0.0" },
    { &dialect_pypi, "{'versions':['2.0','old-style','1.0']}", "old-style || 1.0 || 2.0", "1 2.0.0 old-style",
      "1.0.post1 other" },
    { &dialect_pypi,
      ENTRY("ECOSYSTEM", FROM("5.1") FIXED("5.1.1") "," FROM("5.0") FIXED("5.0.9") "," FROM("4.2")),
      ">=4.2 <5.0.9 || >=5.1 <5.1.1", "4.9 5.1.0 5.1.1rc1", "5.0.9 5.1a1 1!4.2" },
    { &dialect_pypi, ENTRY("SEMVER", FROM("1.0.0-1") FIXED("2.0.0")), ">=1.0.0-1 <2.0.0", "1.0.0 1.5",
      "2.0 0.9" },
    { &dialect_pypi,
      "{'versions':['1.0'],'ranges':[{'type':'ECOSYSTEM','events':[" FROM("0") FIXED("r7x") "]}]}", "1.0",
      "1.0", "2.0" },
};

static void expect_versions(const struct affected *affected, const char *versions, bool inside, size_t number)
{
    for (struct str rest = str_from(versions), version; str_next(&rest, ' ', &version);)
        if (affected_has(affected, version) != inside)
            fail_msg("case %zu: %s", number, test_cstr(version));
}

TEST(entries_cover_what_the_standard_says)
{
    for (size_t i = 0; i < COUNT(cases); i++) {
        const struct affected *affected = read_entries(cases[i].dialect, cases[i].entries);
        assert_ok(affected);
        struct buf range = BUF_ON_STACK(KIB);
        buf_add_affected(&range, affected);
        assert_str(buf_text(&range), cases[i].range);
        assert_int_equal(affected_has_all(affected), strcmp(cases[i].range, "*") == 0);
        expect_versions(affected, cases[i].inside, true, i);
        expect_versions(affected, cases[i].outside, false, i);
    }
}

TEST(a_fix_is_known_in_any_spelling)
{
    const struct affected *affected = read_entries(&dialect_pypi, ENTRY("ECOSYSTEM", FROM("0") FIXED("1.5")));
    assert_true(affected_has_fix(affected, STR("1.5.0")));
    assert_false(affected_has_fix(affected, STR("1.6")));
}

TEST(the_wrong_shape_is_refused)
{
    assert_fails(read_entries(&dialect_npm, "{'versions':'1.0.0'}"), ERR_INVALID, "`versions`");
    assert_fails(read_entries(&dialect_npm, "{'versions':[1]}"), ERR_INVALID, "not a string");
    assert_fails(read_entries(&dialect_npm, "{'ranges':[{'type':'SEMVER'}]}"), ERR_INVALID, "events");
    assert_fails(read_entries(&dialect_npm, ENTRY("DATES", FROM("0"))), ERR_INVALID, "type");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(entries_cover_what_the_standard_says),
        UNIT_TEST(a_fix_is_known_in_any_spelling),
        UNIT_TEST(the_wrong_shape_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
