#include "model/semver_range.h"

#include "support/rows.h"

static const struct semver_options strict = { 0 }, loose = { .loose = true },
                                   with_prereleases = { .include_prerelease = true };

static const struct semver_range *parse(struct str text, struct semver_options options)
{
    return semver_range_parse(test_arena, text, options, &test_err);
}

static const char *canonical(struct str text, struct semver_options options)
{
    const struct semver_range *range = parse(text, options);
    if (!range)
        return "invalid";
    struct buf buf = BUF_ON_STACK(KIB);
    buf_add_semver_range(&buf, range);
    return test_cstr(buf_text(&buf));
}

static bool satisfies(struct str range_text, struct str version_text, struct semver_options options)
{
    const struct semver_range *range = parse(range_text, options);
    struct semver version;
    return range && semver_parse(version_text, options.loose, &version) &&
           semver_range_satisfies(range, &version);
}

TEST(shorthands_become_comparisons)
{
    static const struct {
        const char *text, *plain, *with_prereleases;
    } cases[] = {
        { "", "*", "*" },
        { "=v1.2.3+build", "1.2.3", "1.2.3" },
        { "3.x", ">=3.0.0 <4.0.0-0", ">=3.0.0-0 <4.0.0-0" },
        { "~> 3.1", ">=3.1.0 <3.2.0-0", ">=3.1.0-0 <3.2.0-0" },
        { "~3.1.4-rc.1", ">=3.1.4-rc.1 <3.2.0-0", ">=3.1.4-rc.1 <3.2.0-0" },
        { "^3.1.4", ">=3.1.4 <4.0.0-0", ">=3.1.4 <4.0.0-0" },
        { "^0.1.4", ">=0.1.4 <0.2.0-0", ">=0.1.4 <0.2.0-0" },
        { "^0.0.4", ">=0.0.4 <0.0.5-0", ">=0.0.4 <0.0.5-0" },
        { "^0.0", "<0.1.0-0", "<0.1.0-0" },
        { "> 3.1\t<=4", ">=3.2.0 <5.0.0-0", ">=3.2.0-0 <5.0.0-0" },
        { ">=3\xc2\xa0<4", ">=3.0.0 <4.0.0-0", ">=3.0.0-0 <4.0.0-0" },
        { "3 - 4.1.5", ">=3.0.0 <=4.1.5", ">=3.0.0-0 <4.1.6-0" },
        { "* - 4.1", "<4.2.0-0", "<4.2.0-0" },
        { ">=0.0.0", "*", ">=0.0.0" },
        { "1.0.0 1.0.0 || <* || 2.0.0*", "1.0.0||2.0.0", "1.0.0||2.0.0" },
        { "1.0.0-a || x || 2", "*", "*" },
        { "1 >*", "<0.0.0-0", "<0.0.0-0" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_string_equal(canonical(str_from(cases[i].text), strict), cases[i].plain);
        assert_string_equal(canonical(str_from(cases[i].text), with_prereleases), cases[i].with_prereleases);
    }
}

TEST(a_loose_range_skips_what_means_nothing)
{
    static const struct {
        const char *text, *loose;
    } cases[] = {
        { ">=01.2.3beta", ">=1.2.3-beta" },
        { "==1.2.3", "1.2.3" },
        { ">=1.0.0 && <2.0.0", ">=1.0.0 <2.0.0" },
        { ">=1.0.0, <2.0.0", "<2.0.0" },
        { "> = 1.0", ">=1.0.0 <1.1.0-0" },
        { "1.x.5 || 2.0.0", "2.0.0" },
        { "1.0.0 - 2.0.0 - 3.0.0", "1.0.0 2.0.0 3.0.0" },
        { "latest", "invalid" },
        { "npm:other@1", "invalid" },
        { "^", "invalid" },
        { "\xff", "invalid" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_fails(parse(str_from(cases[i].text), strict), ERR_INVALID, "not an npm version range");
        assert_string_equal(canonical(str_from(cases[i].text), loose), cases[i].loose);
    }
}

TEST(a_prerelease_matches_only_where_its_release_is_named)
{
    static const struct {
        const char *range, *version;
        bool plain, with_prereleases;
    } cases[] = {
        { "^1.2.3", "1.9.0", true, true },
        { "^1.2.3", "1.2.2", false, false },
        { "^1.2.3", "1.9.0-a", false, true },
        { "^1.2.3", "2.0.0-a", false, false },
        { "^1.2.3-b", "1.2.3-c", true, true },
        { "^1.2.3-b", "1.2.3-a", false, false },
        { "^1.2.3-b", "1.2.4-c", false, true },
        { "1 || 3", "3.1.0", true, true },
        { ">=1 || 1.2.3-a", "1.2.3-b", false, true },
        { "*", "1.0.0-a", false, true },
        { "<*", "0.0.0-0", false, false },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct str range = str_from(cases[i].range), version = str_from(cases[i].version);
        if (satisfies(range, version, strict) != cases[i].plain ||
            satisfies(range, version, with_prereleases) != cases[i].with_prereleases)
            fail_msg("%s against %s", cases[i].version, cases[i].range);
    }
}

TEST(a_range_outlives_its_text)
{
    char text[] = "1.0.0-a";
    const struct semver_range *range = parse(str_from(text), strict);
    assert_ok(range);
    memset(text, 'z', sizeof text);
    assert_true(semver_range_satisfies(range, &(struct semver){ .major = 1, .prerelease = STR("a") }));
}

TEST(sizes_are_limited)
{
    assert_fails(parse(STR("1 || ^9007199254740991"), loose), ERR_TOO_BIG, "a number");

    struct buf text = buf_start(test_arena, MIB);
    for (int i = 0; i < SEMVER_RANGE_BOUNDS_MAX; i++)
        buf_addf(&text, ">1.0.%d ", i);
    assert_ok(parse(buf_text(&text), loose));
    buf_adds(&text, "<2");
    assert_fails(parse(buf_text(&text), loose), ERR_TOO_BIG, "count of comparisons");
    buf_addf(&text, "%*s", (int)SEMVER_RANGE_TEXT_MAX, "");
    assert_fails(parse(buf_text(&text), loose), ERR_TOO_BIG, "longer than");
}

static struct semver_options options_of(const json_t *row)
{
    return (struct semver_options){ vector_bool(row, "loose"), vector_bool(row, "include_prerelease") };
}

TEST(canonical_text_vectors)
{
    const json_t *row;
    for (struct rows rows = rows_of(vectors_json("semver/range-parse.json")); rows_next(&rows, &row);) {
        struct str expected = vector_str(row, "canonical");
        const char *actual = canonical(vector_str(row, "range"), options_of(row));
        assert_row(row, str_is(expected.len > 0 ? expected : STR("invalid"), actual));
    }
}

TEST(satisfies_vectors)
{
    const json_t *row;
    static const char *const files[] = { "semver/range-include.json", "semver/range-exclude.json" };
    for (size_t i = 0; i < COUNT(files); i++) {
        for (struct rows rows = rows_of(vectors_json(files[i])); rows_next(&rows, &row);) {
            bool actual = satisfies(vector_str(row, "range"), vector_str(row, "version"), options_of(row));
            assert_row(row, actual == vector_bool(row, "satisfies"));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(shorthands_become_comparisons),
        UNIT_TEST(a_loose_range_skips_what_means_nothing),
        UNIT_TEST(a_prerelease_matches_only_where_its_release_is_named),
        UNIT_TEST(a_range_outlives_its_text),
        UNIT_TEST(sizes_are_limited),
        UNIT_TEST(canonical_text_vectors),
        UNIT_TEST(satisfies_vectors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
