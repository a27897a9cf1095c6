#include "model/semver.h"

#include "support/rows.h"

static struct semver parsed(struct str text, bool loose)
{
    struct semver version = { 0 };
    if (!semver_parse(text, loose, &version))
        fail_msg("\"%s\" is refused", test_cstr(text));
    return version;
}

static const char *normal_form(const char *text, bool loose)
{
    struct semver version;
    if (!semver_parse(str_from(text), loose, &version))
        return "invalid";
    struct buf buf = BUF_ON_STACK(SEMVER_TEXT_MAX);
    buf_add_semver(&buf, &version);
    return test_cstr(buf_text(&buf));
}

static void assert_order(struct str a, struct str b, bool loose, int order)
{
    struct semver left = parsed(a, loose), right = parsed(b, loose);
    if (semver_compare(&left, &right) != order || semver_compare(&right, &left) != -order)
        fail_msg("%s against %s is not %d", test_cstr(a), test_cstr(b), order);
}

TEST(old_spellings_are_read_only_loosely)
{
    static const struct {
        const char *text, *strict, *loose;
    } cases[] = {
        { "1.2.3", "1.2.3", "1.2.3" },
        { " v1.2.3-rc.1+b.007\n", "1.2.3-rc.1", "1.2.3-rc.1" },
        { "1.2.3-0a.--", "1.2.3-0a.--", "1.2.3-0a.--" },
        { "9007199254740991.0.0", "9007199254740991.0.0", "9007199254740991.0.0" },
        { "=v 1.2.3", "invalid", "1.2.3" },
        { "01.02.03", "invalid", "1.2.3" },
        { "1.2.3beta", "invalid", "1.2.3-beta" },
        { "1.2.3-01", "invalid", "1.2.3-1" },
        { "1.2.3-", "invalid", "1.2.3--" },
        { "0.4.12.1", "invalid", "0.4.1-2.1" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_string_equal(normal_form(cases[i].text, false), cases[i].strict);
        assert_string_equal(normal_form(cases[i].text, true), cases[i].loose);
    }
}

TEST(malformed_versions_are_refused_even_loosely)
{
    static const char *const cases[] = {
        "",
        "1.2",
        "1.2.x",
        "1.2.3.4",
        "V1.2.3",
        "1.2.3+",
        "1.2.3-a.",
        "1.2.3-a..b",
        "1.2.3-a_b",
        "1.2.3 4",
        "1.2.3-\xc3\xa9",
        "9007199254740992.0.0",
        "0.0.18446744073709551617",
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_string_equal(normal_form(cases[i], true), "invalid");
    struct semver version;
    assert_false(semver_parse(STR("1.2.3\0"), true, &version));
    assert_false(semver_parse(STR_NONE, true, &version));
}

TEST(length_is_limited)
{
    struct buf text = BUF_ON_STACK(SEMVER_TEXT_MAX + 1);
    buf_addf(&text, "1.0.0+%0*d", SEMVER_TEXT_MAX - 6, 0);
    struct semver version;
    assert_true(semver_parse(buf_text(&text), false, &version));
    buf_addc(&text, '0');
    assert_false(semver_parse(buf_text(&text), false, &version));
}

TEST(versions_are_ordered_by_precedence)
{
    static const char *const rising[] = {
        "0.9.9",
        "1.0.0-0",
        "1.0.0-9",
        "1.0.0-10",
        "1.0.0-99999999999999999999998",
        "1.0.0-99999999999999999999999",
        "1.0.0-B",
        "1.0.0-a",
        "1.0.0-a.2",
        "1.0.0-a.10",
        "1.0.0-a.b",
        "1.0.0-a-b",
        "1.0.0",
        "1.0.10",
        "1.2.0",
        "10.0.0",
    };
    for (size_t i = 0; i < COUNT(rising); i++)
        for (size_t j = 0; j < COUNT(rising); j++)
            assert_order(str_from(rising[i]), str_from(rising[j]), false, ORDER(i, j));
    assert_order(STR("1.0.0-a+x"), STR("1.0.0-a+y"), false, 0);
}

static const char *dotted(const json_t *identifiers)
{
    struct buf text = BUF_ON_STACK(SEMVER_TEXT_MAX);
    for (size_t i = 0; i < json_array_size(identifiers); i++) {
        const json_t *identifier = json_array_get(identifiers, i);
        buf_adds(&text, i > 0 ? "." : "");
        if (json_is_integer(identifier))
            buf_add_int(&text, json_integer_value(identifier));
        else
            buf_adds(&text, json_string_value(identifier));
    }
    return test_cstr(buf_text(&text));
}

TEST(valid_version_vectors)
{
    const json_t *row;
    for (struct rows rows = rows_of(vectors_json("semver/valid-versions.json")); rows_next(&rows, &row);) {
        struct semver version = parsed(vector_str(row, "version"), false);
        assert_int_equal(version.major, vector_int(row, "major"));
        assert_int_equal(version.minor, vector_int(row, "minor"));
        assert_int_equal(version.patch, vector_int(row, "patch"));
        assert_str(version.prerelease, dotted(json_object_get(row, "prerelease")));
        assert_str(version.build, dotted(json_object_get(row, "build")));
    }
}

TEST(invalid_version_vectors)
{
    const json_t *row;
    struct semver version;
    for (struct rows rows = rows_of(vectors_json("semver/invalid-versions.json")); rows_next(&rows, &row);)
        assert_row(row, !semver_parse(vector_str(row, "version"), vector_bool(row, "loose"), &version));
}

TEST(order_vectors)
{
    const json_t *row;
    static const char *const files[] = { "semver/comparisons.json", "semver/equality.json" };
    for (size_t i = 0; i < COUNT(files); i++)
        for (struct rows rows = rows_of(vectors_json(files[i])); rows_next(&rows, &row);)
            assert_order(vector_str(row, "a"), vector_str(row, "b"), vector_bool(row, "loose"),
                         (int)vector_int(row, "cmp"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(old_spellings_are_read_only_loosely),
        UNIT_TEST(malformed_versions_are_refused_even_loosely),
        UNIT_TEST(length_is_limited),
        UNIT_TEST(versions_are_ordered_by_precedence),
        UNIT_TEST(valid_version_vectors),
        UNIT_TEST(invalid_version_vectors),
        UNIT_TEST(order_vectors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
