#include "support/unit.h"

#include "base/emit.h"

TEST(commas_look_after_themselves)
{
    struct buf json = buf_start(test_arena, KIB);
    emit_object(&json, NULL);
    emit_optional(&json, "absent", STR(""));
    emit_json(&json, "absent", STR_NONE);
    emit_cstr(&json, "a", "ends in {");
    emit_array(&json, "b");
    emit_int(&json, NULL, -1);
    emit_bool(&json, NULL, true);
    emit_null(&json, NULL);
    emit_object(&json, NULL);
    emit_object_end(&json);
    emit_array_end(&json);
    emit_name(&json, STR("c\":"));
    emit_time(&json, NULL, 1);
    emit_json(&json, NULL, STR("\"d\":0.1,\"e\":[]"));
    emit_optional(&json, "f", STR(":"));
    emit_bool(&json, "g", false);
    emit_object_end(&json);
    assert_str(buf_text(&json),
               "{\"a\":\"ends in {\",\"b\":[-1,true,null,{}],\"c\\\":\":\"1970-01-01T00:00:00.001Z\","
               "\"d\":0.1,\"e\":[],\"f\":\":\",\"g\":false}");
}

TEST(any_bytes_become_one_line_of_valid_json)
{
    static const struct str cases[][2] = {
        { { 0 }, STR_INIT("\"\"") },
        { STR_INIT("\"\\/"), STR_INIT("\"\\\"\\\\/\"") },
        { STR_INIT("\0\n\x1b\x7f"), STR_INIT("\"\\u0000\\u000a\\u001b\\u007f\"") },
        { STR_INIT("\xc2\x9b\xe2\x80\xa8"), STR_INIT("\"\\u009b\\u2028\"") },
        { STR_INIT("\xc3\xa9\xf0\x9f\x98\x80"), STR_INIT("\"\xc3\xa9\xf0\x9f\x98\x80\"") },
        { STR_INIT("\xff\xc3\""), STR_INIT("\"\xef\xbf\xbd\xef\xbf\xbd\\\"\"") },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct buf json = BUF_ON_STACK(64);
        emit_str(&json, NULL, cases[i][0]);
        assert_str(buf_text(&json), cases[i][1].ptr);
        json_auto_t *parsed = json_loads(json.ptr, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
        assert_true(json_is_string(parsed));
    }
}

TEST(indenting_agrees_with_jansson)
{
    static const char *const cases[] = {
        "1",
        "{}",
        "[[],{},[[1]]]",
        "{\"a\":{\"b\":[1,2],\"c\":{}},\"d\":null}",
        "[\"{[,:\",\"\\\\\",\"\\\",]\",\"[\"]",
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        json_auto_t *parsed = json_loads(cases[i], JSON_DECODE_ANY, NULL);
        char expected[256] = "";
        expected[json_dumpb(parsed, expected, sizeof expected, JSON_INDENT(2) | JSON_ENCODE_ANY)] = '\n';
        struct buf json = BUF_ON_STACK(256);
        buf_add_indented_json(&json, str_from(cases[i]));
        assert_str(buf_text(&json), expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(commas_look_after_themselves),
        UNIT_TEST(any_bytes_become_one_line_of_valid_json),
        UNIT_TEST(indenting_agrees_with_jansson),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
