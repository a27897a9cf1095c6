#include "support/unit.h"

#include "audit/license.h"
#include "base/embedded.h"

extern const struct embedded_file license_lists[];

static struct str licenses(const char *declared)
{
    struct buf json = buf_start(test_arena, MIB);
    emit_cyclonedx_licenses(&json, str_from(declared));
    return buf_text(&json);
}

static void assert_licenses(const char *declared, const char *member, const char *value)
{
    bool nested = strcmp(member, "expression") != 0;
    struct buf expected = buf_start(test_arena, MIB);
    buf_addf(&expected, "\"licenses\":[{%s\"%s\":\"%s\",\"acknowledgement\":\"declared\"%s}]",
             nested ? "\"license\":{" : "", member, value, nested ? "}" : "");
    assert_str(licenses(declared), expected.ptr);
}

TEST(empty_text_adds_nothing)
{
    assert_str(licenses(""), "");
    assert_str(licenses(" \n"), "");
}

TEST(a_known_id_is_spelled_as_in_the_list)
{
    static const char *const cases[][2] = {
        { "MIT", "MIT" },
        { " apache-2.0\n", "Apache-2.0" },
        { "0bsd", "0BSD" },
        { "GPL-2.0", "GPL-2.0" },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_licenses(cases[i][0], "id", cases[i][1]);
}

TEST(a_well_formed_expression_is_kept)
{
    static const char *const cases[][2] = {
        { "(MIT OR Apache-2.0)", "(MIT OR Apache-2.0)" },
        { "mit  AND(isc OR ( 0BSD ))", "MIT AND (ISC OR (0BSD))" },
        { "Apache-2.0+", "Apache-2.0+" },
        { "GPL-2.0-only WITH classpath-exception-2.0 OR MIT",
          "GPL-2.0-only WITH Classpath-exception-2.0 OR MIT" },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_licenses(cases[i][0], "expression", cases[i][1]);
}

TEST(anything_else_is_a_name)
{
    static const char *const cases[] = {
        "UNLICENSED",
        "BSD",
        "MIT License",
        "SEE LICENSE IN LICENSE.md",
        "MIT/ISC",
        "MIT or ISC",
        "MIT OR",
        "OR MIT",
        "MIT ISC",
        "MIT OR Made-Up-1.0",
        "(MIT",
        "MIT)",
        "()",
        "MIT++",
        "MIT +",
        "+",
        "MIT WITH",
        "MIT WITH ISC",
        "(MIT) WITH LLVM-exception",
        "LLVM-exception",
        "WITH LLVM-exception",
        "LicenseRef-ours",
        "#",
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_licenses(cases[i], "name", cases[i]);
    assert_licenses("\"ours\"\n\xff", "name", "\\\"ours\\\"\\u000a\xef\xbf\xbd");
}

TEST(an_endless_expression_is_a_name)
{
    struct buf text = buf_start(test_arena, MIB);
    for (int i = 0; i < 1000; i++)
        buf_adds(&text, "MIT OR ");
    buf_adds(&text, "MIT");
    assert_licenses(text.ptr, "name", text.ptr);
}

static bool has_string(const json_t *array, struct str text)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (str_is(text, json_string_value(json_array_get(array, i))))
            return true;
    return false;
}

TEST(the_cyclonedx_schema_lists_every_id)
{
    const json_t *allowed = json_object_get(vectors_json("sbom/cyclonedx/spdx.schema.json"), "enum");
    size_t count = 0;
    struct str line;
    for (struct str rest = license_lists[0].text; str_next(&rest, '\n', &line);) {
        if (str_starts(line, "#"))
            continue;
        if (!str_eat(&line, "WITH "))
            assert_licenses(test_cstr(line), "id", test_cstr(line));
        if (!has_string(allowed, line))
            fail_msg("%s", test_cstr(line));
        count++;
    }
    assert_true(count > 700);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(empty_text_adds_nothing),          UNIT_TEST(a_known_id_is_spelled_as_in_the_list),
        UNIT_TEST(a_well_formed_expression_is_kept), UNIT_TEST(anything_else_is_a_name),
        UNIT_TEST(an_endless_expression_is_a_name),  UNIT_TEST(the_cyclonedx_schema_lists_every_id),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
