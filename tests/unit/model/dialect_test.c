#include "model/dialect.h"
#include "support/unit.h"

struct range_case {
    const char *range, *version;
    bool allowed, denied;
};

static bool contains(const struct dialect *dialect, const struct range_case *row, enum range_reading reading)
{
    const struct range *range = dialect->parse_range(test_arena, str_from(row->range), reading, &test_err);
    assert_ok(range);
    return dialect->contains(range, str_from(row->version));
}

static void check_cases(const struct dialect *dialect, const struct range_case rows[], size_t count)
{
    for (const struct range_case *row = rows; row < rows + count; row++)
        if (contains(dialect, row, RANGE_AS_INSTALLERS_DO) != row->allowed ||
            contains(dialect, row, RANGE_WITH_PRERELEASES) != row->denied)
            fail_msg("%s in %s", row->version, row->range);
}

TEST(an_npm_denial_covers_prereleases)
{
    static const struct range_case rows[] = {
        { "^5", "5.1.0", true, true },
        { "^5", "5.1.0-beta.1", false, true },
        { "^5", "6.0.0-0", false, false },
        { "*", "1.0.0-rc.1", false, true },
        { ">=5.1.0-beta", "5.1.0-rc", true, true },
        { "3.3.6", "3.3.6+build", true, true },
        { "3.3.6", "3.3.7", false, false },
        { "<2", "1.0.0beta", false, true },
        { "1.0.0 || 1.0.2", "1.0.2", true, true },
        { "1.0.0 - 2.0.0", "1.5.0", true, true },
        { "^5", "five", false, false },
    };
    check_cases(&dialect_npm, rows, COUNT(rows));
}

TEST(a_pypi_denial_leaves_no_gap_at_its_edges)
{
    static const struct range_case rows[] = {
        { "1.0", "1.0.0", true, true },
        { "1.0", "1.0+cpu", true, true },
        { "1.0", "1.0.post1", false, true },
        { "1.0", "1.0rc1", false, false },
        { "1.0", "1.0.1", false, false },
        { "1.0.post1", "1.0.post2", false, false },
        { "1.*", "1.4a1", false, true },
        { "<2", "2.0rc1", false, true },
        { "<2", "2.0", false, false },
        { "<=1.0", "1.0.post1", false, true },
        { ">1.0", "1.0.post1", false, true },
        { ">1.0", "1.0+cpu", false, true },
        { ">1.0", "1.0", false, false },
        { "<1.0.post1", "1.0.post1", false, false },
        { "==1.0,!=1.0.post1", "1.0.post1", false, false },
        { "===1.0", "1.0.post1", false, false },
        { ">=2.0b1", "2.1rc1", true, true },
        { ">=1,!=2.0b1", "2.1rc1", false, true },
        { "===2.0b1", "2.0b1", true, true },
        { "*", "3", true, true },
    };
    check_cases(&dialect_pypi, rows, COUNT(rows));
}

TEST(a_range_that_nobody_means_is_refused)
{
    static const char *const rows[][3] = {
        { "npm", "latest", "not an npm" },
        { "npm", "^1 ||", "each side" },
        { "npm", "1.0.0 1.0.1", "between them" },
        { "PyPI", ",", "no specifier" },
        { "pypi", "==1.0,==1.1", "a line each" },
        { "pypi", "===", "not followed" },
        { "pypi", "^1", "operator" },
    };
    for (size_t i = 0; i < COUNT(rows); i++)
        assert_fails(dialect_named(str_from(rows[i][0]))
                         ->parse_range(test_arena, str_from(rows[i][1]), RANGE_WITH_PRERELEASES, &test_err),
                     ERR_INVALID, rows[i][2]);
    assert_null(dialect_named(STR("cargo")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(an_npm_denial_covers_prereleases),
        UNIT_TEST(a_pypi_denial_leaves_no_gap_at_its_edges),
        UNIT_TEST(a_range_that_nobody_means_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
