#include "support/unit.h"

TEST(order_is_by_unsigned_byte_then_length)
{
    const struct str ascending[] = { STR_NONE,   STR("\0"), STR("B"),   STR("a"),
                                     STR("a\0"), STR("ab"), STR("\xff") };
    for (size_t i = 0; i < COUNT(ascending); i++) {
        for (size_t j = 0; j < COUNT(ascending); j++) {
            int order = str_compare(ascending[i], ascending[j]);
            assert_true((order < 0) == (i < j) && (order > 0) == (i > j));
            assert_int_equal(str_eq(ascending[i], ascending[j]), i == j);
        }
    }
}

TEST(tests_against_a_text)
{
    static const struct {
        bool (*test)(struct str, const char *);
        struct str subject;
        const char *text;
        bool expected;
    } cases[] = {
        { str_is, { 0 }, "", true },
        { str_is, STR_INIT("a\0"), "a", false },
        { str_is_nocase, STR_INIT("GZip"), "gzIP", true },
        { str_is_nocase, STR_INIT("["), "{", false },
        { str_is_nocase, STR_INIT("\xc9"), "\xe9", false },
        { str_starts, STR_INIT("abc"), "ab", true },
        { str_starts, STR_INIT("ab"), "abc", false },
        { str_starts, { 0 }, "", true },
        { str_ends, STR_INIT("abc"), "bc", true },
        { str_ends, STR_INIT("bc"), "abc", false },
        { str_contains, STR_INIT("a\0bc"), "bc", true },
        { str_contains, { "abc", 2 }, "bc", false },
        { str_contains, { 0 }, "a", false },
        { str_is_word, STR_INIT("aZ9-_"), "_-", true },
        { str_is_word, STR_INIT("a.b"), "_-", false },
        { str_is_word, STR_INIT("a\0"), "_-", false },
        { str_is_word, STR_INIT("\xe9"), "", false },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        if (cases[i].test(cases[i].subject, cases[i].text) != cases[i].expected)
            fail_msg("case %zu", i);
    assert_true(str_is_any(STR("b"), (const char *[]){ "a", "b" }, 2));
    assert_false(str_is_any(STR("b"), (const char *[]){ "a", "b" }, 1));
    assert_true(str_has_control(STR("a\0")) && str_has_control(STR("\x7f")));
    assert_false(str_has_control(STR(" ~\xc3\xa9")));
}

TEST(globs)
{
    static const struct {
        const char *pattern, *text;
        bool fits;
    } cases[] = {
        { "", "", true },
        { "", "a", false },
        { "**", "", true },
        { "@acme/*", "@acme/ui", true },
        { "@acme/*", "@acme-x/ui", false },
        { "*ab", "aab", true },
        { "a*b*c", "abcbc", true },
        { "a*b*c", "abcb", false },
        { "a*a", "a", false },
        { "a?", "ab", false },
        { "a", "*", false },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        if (str_glob(str_from(cases[i].pattern), str_from(cases[i].text)) != cases[i].fits)
            fail_msg("%s against %s", cases[i].pattern, cases[i].text);
}

TEST(slicing_stops_at_the_ends)
{
    assert_str(str_head(STR("abc"), 9), "abc");
    assert_str(str_skip(STR("abc"), 9), "");
    assert_str(str_skip(STR_NONE, 1), "");
    assert_str(str_trim(STR(" \t a b\r\n")), "a b");
    assert_str(str_trim(STR("  ")), "");

    struct str rest = STR("12ab.tgz");
    assert_str(str_eat_while(&rest, ascii_is_digit), "12");
    assert_false(str_eat(&rest, "b") || str_eat_suffix(&rest, ".tar"));
    assert_true(str_eat(&rest, "a") && str_eat_suffix(&rest, ".tgz"));
    assert_str(rest, "b");
}

TEST(cutting)
{
    struct str before, after;
    assert_true(str_cut(STR("a/b/c"), '/', &before, &after));
    assert_true(str_is(before, "a") && str_is(after, "b/c"));
    assert_true(str_cut_last(STR("a/b/c"), '/', &before, &after));
    assert_false(str_cut(STR("x"), '/', &before, &after) || str_cut_last(STR_NONE, '/', &before, &after));
    assert_true(str_is(before, "a/b") && str_is(after, "c"));
    assert_str(str_before(STR("a/b/c"), '/'), "a");
    assert_str(str_before(STR("a"), '/'), "a");
    assert_str(str_after_last(STR("a/b/c"), '/'), "c");
    assert_str(str_after_last(STR("a"), '/'), "a");
}

TEST(fields)
{
    static const struct {
        const char *text, *fields[4];
    } cases[] = {
        { "", { NULL } },
        { ",", { "" } },
        { "a,b,", { "a", "b" } },
        { "a,,b", { "a", "", "b" } },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct str rest = str_from(cases[i].text), field;
        for (const char *const *expected = cases[i].fields; *expected; expected++)
            assert_true(str_next(&rest, ',', &field) && str_is(field, *expected));
        assert_false(str_next(&rest, ',', &field));
    }
}

TEST(numbers)
{
    static const char *const bad[] = {
        "", "-1", "+1", " 1", "1 ", "1.0", "0x1", "9223372036854775808", "92233720368547758070"
    };
    int64_t value;
    assert_true(str_to_int(STR("9223372036854775807"), &value) && value == INT64_MAX);
    assert_true(str_to_int(STR("007"), &value));
    for (size_t i = 0; i < COUNT(bad); i++)
        assert_false(str_to_int(str_from(bad[i]), &value));
    assert_int_equal(value, 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(order_is_by_unsigned_byte_then_length),
        UNIT_TEST(tests_against_a_text),
        UNIT_TEST(globs),
        UNIT_TEST(slicing_stops_at_the_ends),
        UNIT_TEST(cutting),
        UNIT_TEST(fields),
        UNIT_TEST(numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
