#include "model/pep440.h"

#include "support/rows.h"

static struct pep440 parsed(struct str text)
{
    struct pep440 version = { 0 };
    if (!pep440_parse(text, &version))
        fail_msg("\"%s\" is refused", test_cstr(text));
    return version;
}

static const char *normal_form(struct pep440 version)
{
    struct buf buf = BUF_ON_STACK(PEP440_TEXT_MAX);
    buf_add_pep440(&buf, &version);
    return test_cstr(buf_text(&buf));
}

static void assert_order(struct str a, struct str b, int order)
{
    struct pep440 left = parsed(a), right = parsed(b);
    if (pep440_compare(&left, &right) != order || pep440_compare(&right, &left) != -order)
        fail_msg("%s against %s is not %d", test_cstr(a), test_cstr(b), order);
}

TEST(every_spelling_has_one_normal_form)
{
    static const struct {
        const char *text, *normal;
        bool is_prerelease;
    } cases[] = {
        { " V0!01.00\n", "1.0", false },
        { "02!1", "2!1", false },
        { "1.0-ALPHA_01", "1.0a1", true },
        { "1.0beta", "1.0b0", true },
        { "1.0.preview.2", "1.0rc2", true },
        { "1.0c-3", "1.0rc3", true },
        { "1.0-3", "1.0.post3", false },
        { "1.0rev", "1.0.post0", false },
        { "1.0rc1r2dev", "1.0rc1.post2.dev0", true },
        { "1.0a.", "1.0a0", true },
        { "1.0-dev", "1.0.dev0", true },
        { "1.0+Ubuntu-01_0A", "1.0+ubuntu.1.0a", false },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct pep440 version = parsed(str_from(cases[i].text));
        assert_string_equal(normal_form(version), cases[i].normal);
        assert_int_equal(pep440_is_prerelease(&version), cases[i].is_prerelease);
    }
}

TEST(malformed_versions_are_refused)
{
    static const char *const cases[] = {
        "",      "v",    "1.",     ".1",     "1..0",   "!1",         "1!",    "1!2!3", "1.0-",
        "1.0_1", "1.0+", "1.0+a.", "1.0+.a", "1.0 a1", "1.0.dev1a1", "2004d", "1.0.*", "1.0+\xc4\xb0",
    };
    struct pep440 version;
    for (size_t i = 0; i < COUNT(cases); i++)
        if (pep440_parse(str_from(cases[i]), &version))
            fail_msg("\"%s\" is taken", cases[i]);
    assert_false(pep440_parse(STR("1.0\0"), &version));
    assert_false(pep440_parse(STR_NONE, &version));
}

TEST(length_is_limited)
{
    struct buf text = BUF_ON_STACK(PEP440_TEXT_MAX + 1);
    buf_addf(&text, "%0*d", (int)PEP440_TEXT_MAX, 1);
    assert_string_equal(normal_form(parsed(buf_text(&text))), "1");
    buf_addc(&text, '0');
    struct pep440 version;
    assert_false(pep440_parse(buf_text(&text), &version));
}

TEST(versions_are_ordered)
{
    static const char *const rising[] = {
        "0.9",
        "1.dev2",
        "1.dev10",
        "1a1.dev1",
        "1a1",
        "1a1.post1.dev1",
        "1a1.post1",
        "1a10",
        "1b1",
        "1rc1",
        "1",
        "1+a",
        "1+a.1",
        "1+B",
        "1+2",
        "1+10",
        "1.post0.dev1",
        "1.post0",
        "1.0.1",
        "1.10",
        "99999999999999999999998",
        "99999999999999999999999",
        "1!0",
    };
    for (size_t i = 0; i < COUNT(rising); i++)
        for (size_t j = 0; j < COUNT(rising); j++)
            assert_order(str_from(rising[i]), str_from(rising[j]), ORDER(i, j));
    assert_order(STR("1+a.1"), STR("0!1.00.0+A-01"), 0);
}

/* Null stands for a part that is absent. */
static bool is_number(struct str digits, const json_t *expected)
{
    if (!json_is_integer(expected))
        return digits.len == 0;
    int64_t number;
    return str_to_int(digits, &number) && number == json_integer_value(expected);
}

static void assert_parts(const json_t *row, struct pep440 version)
{
    static const char *const phases[] = { "a", "b", "rc", "" };
    const json_t *release = json_object_get(row, "release"), *pre = json_object_get(row, "pre");
    size_t count = 0;
    for (struct str rest = version.release, number; str_next(&rest, '.', &number);)
        assert_row(row, is_number(number, json_array_get(release, count++)));
    assert_row(row, count == json_array_size(release));
    assert_row(row, is_number(str_trim_zeros(version.epoch), json_object_get(row, "epoch")));
    assert_row(row, str_is(str_from(json_string_value(json_array_get(pre, 0))), phases[version.phase]));
    assert_row(row, is_number(version.pre, json_array_get(pre, 1)));
    assert_row(row, is_number(version.post, json_object_get(row, "post")));
    assert_row(row, is_number(version.dev, json_object_get(row, "dev")));
    assert_row(row, (version.local.len > 0) == (vector_str(row, "local").len > 0));
}

TEST(version_vectors)
{
    const json_t *row;
    for (struct rows rows = rows_of(vectors_json("pep440/versions.json")); rows_next(&rows, &row);) {
        struct pep440 version;
        bool valid = pep440_parse(vector_str(row, "version"), &version);
        assert_row(row, valid == vector_bool(row, "valid"));
        if (!valid)
            continue;
        assert_str(vector_str(row, "normalized"), normal_form(version));
        assert_row(row, pep440_is_prerelease(&version) == vector_bool(row, "is_prerelease"));
        assert_parts(row, version);
    }
}

TEST(order_vectors)
{
    const json_t *row;
    for (struct rows rows = rows_of(vectors_json("pep440/ordering.json")); rows_next(&rows, &row);)
        assert_order(vector_str(row, "a"), vector_str(row, "b"), (int)vector_int(row, "cmp"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(every_spelling_has_one_normal_form),
        UNIT_TEST(malformed_versions_are_refused),
        UNIT_TEST(length_is_limited),
        UNIT_TEST(versions_are_ordered),
        UNIT_TEST(version_vectors),
        UNIT_TEST(order_vectors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
