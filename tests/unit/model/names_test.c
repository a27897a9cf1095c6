#include "model/names.h"

#include "support/rows.h"

struct refusal {
    const char *name, *reason;
};

TEST(npm_names_of_any_age_are_taken)
{
    static const char *const names[] = { "a",         "JSONPath", "lodash.get", "http",
                                         "wow!(~'*)", "@s/p",     "@_s/-p",     "@s/node_modules" };
    for (size_t i = 0; i < COUNT(names); i++)
        assert_ok(npm_name_check(str_from(names[i]), &test_err));
}

TEST(a_bad_npm_name_is_explained)
{
    static const struct refusal cases[] = {
        { "", "empty" },
        { "..", "cannot start with" },
        { "_a", "cannot start with" },
        { "-a", "cannot start with" },
        { "@s/..", "cannot start with" },
        { "@../p", "scope cannot be" },
        { "@./p", "scope cannot be" },
        { "@s", "@scope/name" },
        { "@s/", "@scope/name" },
        { "@/p", "@scope/name" },
        { "Node_Modules", "reserves" },
        { "favicon.ico", "reserves" },
        { "a/b", "holds only" },
        { "@s/p/q", "holds only" },
        { "@s?/p", "holds only" },
        { "a%2fb", "holds only" },
        { "a\n", "holds only" },
        { "caf\xc3\xa9", "holds only" },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_fails(npm_name_check(str_from(cases[i].name), &test_err), ERR_INVALID, cases[i].reason);
    assert_fails(npm_name_check(STR("a\0b"), &test_err), ERR_INVALID, "holds only");
}

TEST(spellings_of_a_python_name_become_one)
{
    static const char *const spellings[] = { "zope-interface", "Zope.Interface", "zope_interface",
                                             "ZOPE-_.interface" };
    for (size_t i = 0; i < COUNT(spellings); i++) {
        struct str normal = { 0 };
        assert_ok(pypi_name_normalize(test_arena, str_from(spellings[i]), &normal, &test_err));
        assert_str(normal, "zope-interface");
    }
}

TEST(a_bad_python_name_is_explained)
{
    static const struct refusal cases[] = {
        { "", "empty" },         { "..", "starts and ends" }, { "a-", "starts and ends" },
        { "a/b", "holds only" }, { "a\n", "holds only" },
    };
    struct str normal;
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_fails(pypi_name_normalize(test_arena, str_from(cases[i].name), &normal, &test_err),
                     ERR_INVALID, cases[i].reason);
}

TEST(length_is_limited)
{
    char letters[PACKAGE_NAME_MAX + 1];
    memset(letters, 'a', sizeof letters);
    struct str too_long = { letters, sizeof letters }, longest = str_skip(too_long, 1), normal;
    assert_ok(npm_name_check(longest, &test_err));
    assert_ok(pypi_name_normalize(test_arena, longest, &normal, &test_err));
    assert_fails(npm_name_check(too_long, &test_err), ERR_INVALID, "longer than 256");
    assert_fails(pypi_name_normalize(test_arena, too_long, &normal, &test_err), ERR_INVALID,
                 "longer than 256");
}

TEST(npm_vectors)
{
    const json_t *row;
    for (struct rows rows = rows_of(vectors_json("semver/package-names.json")); rows_next(&rows, &row);)
        assert_row(row,
                   npm_name_check(vector_str(row, "name"), &test_err) == vector_bool(row, "valid_for_old"));
}

TEST(python_vectors)
{
    const json_t *row;
    for (struct rows rows = rows_of(vectors_json("pep508/names.json")); rows_next(&rows, &row);) {
        struct str normal = { 0 };
        bool valid = pypi_name_normalize(test_arena, vector_str(row, "name"), &normal, &test_err);
        assert_row(row, valid == vector_bool(row, "valid"));
        assert_row(row, str_eq(normal, vector_str(row, "normalized")));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(npm_names_of_any_age_are_taken),
        UNIT_TEST(a_bad_npm_name_is_explained),
        UNIT_TEST(spellings_of_a_python_name_become_one),
        UNIT_TEST(a_bad_python_name_is_explained),
        UNIT_TEST(length_is_limited),
        UNIT_TEST(npm_vectors),
        UNIT_TEST(python_vectors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
