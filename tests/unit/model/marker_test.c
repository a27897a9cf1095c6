#include "model/marker.h"

#include "model/names.h"
#include "support/rows.h"

static const struct marker *parsed(struct str text)
{
    const struct marker *marker = marker_parse(test_arena, text, &test_err);
    assert_ok(marker);
    return marker;
}

static struct str nested(size_t depth)
{
    struct buf text = buf_start(test_arena, MIB);
    for (size_t i = 0; i < depth; i++)
        buf_adds(&text, "extra == 'b' or extra != 'b' and (");
    buf_adds(&text, "extra == 'a'");
    for (size_t i = 0; i < depth; i++)
        buf_addc(&text, ')');
    return buf_text(&text);
}

TEST(only_extras_are_known)
{
    static const struct {
        const char *marker;
        enum truth plain, with_extras;
    } cases[] = {
        { "extra == 'a'", TRUTH_NO, TRUTH_YES },
        { "'B_._C' == extra", TRUTH_NO, TRUTH_YES },
        { "extra == 'd'", TRUTH_NO, TRUTH_NO },
        { "extra != 'a'", TRUTH_YES, TRUTH_YES },
        { "extra == ''", TRUTH_YES, TRUTH_YES },
        { "extra == 'a' and extra == 'b-c'", TRUTH_NO, TRUTH_NO },
        { "os_name == 'nt'", TRUTH_MAYBE, TRUTH_MAYBE },
        { "os_name == 'nt' and extra == 'a'", TRUTH_NO, TRUTH_MAYBE },
        { "os_name == 'nt' or extra == 'a'", TRUTH_MAYBE, TRUTH_YES },
        { "extra == 'a' or extra == 'd' and os_name == 'nt'", TRUTH_NO, TRUTH_YES },
        { "(extra == 'a' or extra == 'd') and os_name == 'nt'", TRUTH_NO, TRUTH_MAYBE },
        { "'a' in extras", TRUTH_MAYBE, TRUTH_MAYBE },
        /* Installers disagree on these. */
        { "'a' == 'b'", TRUTH_MAYBE, TRUTH_MAYBE },
        { "'d' == 'extra'", TRUTH_MAYBE, TRUTH_MAYBE },
        { "extra == os_name", TRUTH_MAYBE, TRUTH_MAYBE },
        { "extra < 'z'", TRUTH_MAYBE, TRUTH_MAYBE },
        { "'d' in extra", TRUTH_MAYBE, TRUTH_MAYBE },
        { "extra == '\\x61'", TRUTH_MAYBE, TRUTH_MAYBE },
    };
    str_list none = { 0 }, extras = { .items = (struct str[]){ STR("a"), STR("b-c") }, .count = 2 };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const struct marker *marker = parsed(str_from(cases[i].marker));
        if (marker_holds_with(marker, &none) != cases[i].plain ||
            marker_holds_with(marker, &extras) != cases[i].with_extras)
            fail_msg("%s", cases[i].marker);
    }
    assert_int_equal(marker_holds_with(NULL, &none), TRUTH_YES);
}

TEST(the_normal_form_keeps_the_meaning)
{
    static const char *const cases[][2] = {
        { "((os.name=='a'))", "os_name == \"a\"" },
        { "'\"'not\tin python_implementation", "'\"' not in platform_python_implementation" },
        { "(extra=='A_b'or extra=='c')and(extra!='d')",
          "(extra == \"a-b\" or extra == \"c\") and extra != \"d\"" },
        { "extra=='a' or (extra=='b' and extra=='c')",
          "extra == \"a\" or extra == \"b\" and extra == \"c\"" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct buf normal = BUF_ON_STACK(KIB);
        buf_add_marker(&normal, parsed(str_from(cases[i][0])));
        assert_str(buf_text(&normal), cases[i][1]);
    }
}

TEST(a_broken_marker_gets_its_cause)
{
    static const char *const cases[][2] = {
        { "", "compares quoted text" },
        { "python == '3'", "not \"python\"" },
        { "os_name == 'a' and", "compares quoted text" },
        { "os_name == 'a", "closing quote" },
        { "os_name == '\\u12'", "broken escape" },
        { "os_name = 'a'", "operator" },
        { "(os_name == 'a'", "closing parenthesis" },
        { "os_name == 'a' AND os_name == 'b'", "goes on" },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_fails(marker_parse(test_arena, str_from(cases[i][0]), &test_err), ERR_INVALID, cases[i][1]);
}

TEST(nesting_is_bounded)
{
    assert_int_equal(marker_holds_with(parsed(nested(MARKER_DEPTH_MAX)), &(str_list){ 0 }), TRUTH_NO);
    assert_fails(marker_parse(test_arena, nested(MARKER_DEPTH_MAX + 1), &test_err), ERR_INVALID, "nested");
}

TEST(syntax_vectors)
{
    const json_t *row;
    for (struct rows rows = rows_of(vectors_json("pep508/marker-syntax.json")); rows_next(&rows, &row);) {
        bool valid = marker_parse(test_arena, vector_str(row, "marker"), &test_err) != NULL;
        assert_row(row, valid == vector_bool(row, "valid"));
    }
}

typedef LIST(struct marker_binding) binding_list;

static void bind_all(binding_list *bindings, json_t *environment)
{
    const char *variable;
    json_t *value;
    json_object_foreach(environment, variable, value)
    {
        struct marker_binding binding = { str_from(variable), str_from(json_string_value(value)) };
        if (str_is(binding.variable, "extra") && binding.value.len > 0)
            assert_ok(pypi_name_normalize(test_arena, binding.value, &binding.value, &test_err));
        assert_ok(LIST_PUSH(test_arena, bindings, binding, &test_err));
    }
}

TEST(evaluation_vectors)
{
    json_t *base = vectors_json("pep508/base-environment.json");
    const json_t *row;
    for (struct rows rows = rows_of(vectors_json("pep508/marker-eval.json")); rows_next(&rows, &row);) {
        binding_list bindings = { 0 };
        bind_all(&bindings, json_object_get(row, "env"));
        bind_all(&bindings, base);
        const json_t *result = json_object_get(row, "result");
        enum truth expected = json_is_string(result) ? TRUTH_MAYBE
                              : json_is_true(result) ? TRUTH_YES
                                                     : TRUTH_NO;
        enum truth truth = marker_evaluate(parsed(vector_str(row, "marker")), bindings.items, bindings.count);
        assert_row(row, truth == expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(only_extras_are_known),
        UNIT_TEST(the_normal_form_keeps_the_meaning),
        UNIT_TEST(a_broken_marker_gets_its_cause),
        UNIT_TEST(nesting_is_bounded),
        UNIT_TEST(syntax_vectors),
        UNIT_TEST(evaluation_vectors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
