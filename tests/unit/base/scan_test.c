#include "support/unit.h"

#include "base/buf.h"
#include "base/scan.h"

#include <stdlib.h>

#define MUTATIONS 60000

static struct str root;

static struct str document(const char *text)
{
    assert_ok(scan_document(str_from(text), &root, &test_err));
    return root;
}

static struct str text_of(struct str value)
{
    struct str text = { 0 };
    assert_ok(scan_text(test_arena, value, &text, &test_err));
    return text;
}

TEST(the_root_is_the_value_without_its_surroundings)
{
    assert_str(document(" \t\r\n{ \"a\" : [ ] }\n"), "{ \"a\" : [ ] }");
    assert_str(document("\xef\xbb\xbf[1]"), "[1]");
    assert_str(document("-0.5E+3 "), "-0.5E+3");
}

TEST(broken_documents_say_where)
{
    static const char *const cases[][2] = {
        { "", "cut short after 0" },   { "{\"a\":[1,", "cut short after 8" },
        { "\"abc", "cut short" },      { "[1,]", "at byte 3" },
        { "{\"a\":1,}", "at byte 7" }, { "[1}", "at byte 2" },
        { "{} {}", "at byte 3" },      { "01", "at byte 1" },
        { "[1.]", "at byte 3" },       { "{a:1}", "at byte 1" },
        { "\"a\nb\"", "at byte 2" },   { "\"\\x41\"", "at byte 2" },
        { "<html>", "at byte 0" },     { "NaN", "at byte 0" },
        { "\f1", "at byte 0" },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_fails(scan_document(str_from(cases[i][0]), &root, &test_err), ERR_INVALID, cases[i][1]);
}

static struct str nested(size_t depth)
{
    char *text = ARENA_NEW(test_arena, char, 2 * depth, &test_err);
    memset(text, '[', depth);
    memset(text + depth, ']', depth);
    return (struct str){ text, 2 * depth };
}

TEST(depth_is_limited)
{
    assert_ok(scan_document(nested(SCAN_DEPTH_MAX), &root, &test_err));
    assert_fails(scan_document(nested(SCAN_DEPTH_MAX + 1), &root, &test_err), ERR_TOO_BIG, "2048 levels");
}

TEST(what_jansson_refuses_spoils_only_itself)
{
    static const char *const members[] = {
        "\"a\\u0000\":1",
        "\"\\ud800\":1",
        "\"odd\":\"\\ud800\"",
        "\"odd\":\"x\\udc00\"",
        "\"odd\":\"\\ud800\\u0041\"",
        "\"odd\":\"\xff\"",
        "\"odd\":9223372036854775808",
        "\"odd\":1e999",
    };
    for (size_t i = 0; i < COUNT(members); i++) {
        struct buf text = BUF_ON_STACK(64);
        buf_addf(&text, "{\"a\":\"x\",%s,\"z\":\"y\"}", members[i]);
        assert_null(json_loads(text.ptr, JSON_ALLOW_NUL, NULL));
        document(text.ptr);
        assert_str(text_of(scan_get(root, "a")), "x");
        assert_str(text_of(scan_get(root, "z")), "y");
        assert_str(text_of(scan_get(root, "odd")), "");
        assert_false(scan_int(scan_get(root, "odd"), &(int64_t){ 0 }));
    }
}

TEST(strings_are_unescaped)
{
    static const struct str cases[][2] = {
        { STR_INIT("\"plain\""), STR_INIT("plain") },
        { STR_INIT("\"\\\"\\\\\\/\\b\\f\\n\\r\\t\""), STR_INIT("\"\\/\b\f\n\r\t") },
        { STR_INIT("\"\\u00E9\\ud83d\\ude00\""), STR_INIT("\xc3\xa9\xf0\x9f\x98\x80") },
        { STR_INIT("\"a\\u0000b\""), STR_INIT("a\0b") },
        { STR_INIT("12"), { 0 } },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_true(str_eq(text_of(document(cases[i][0].ptr)), cases[i][1]));
}

TEST(of_equal_names_the_last_counts_after_unescaping)
{
    struct str scripts, absent = STR("stale");
    document("{\"scripts\":1,\"inner\":{\"absent\":0},\"scr\\u0069pts\":2,\"scripts\\u0000\":3}");
    scan_fields(root, (struct scan_field[]){ { "scripts", &scripts }, { "absent", &absent } }, 2);
    assert_str(scripts, "2");
    assert_str(absent, "");
}

TEST(members_keep_their_source_text)
{
    struct scan_member member;
    struct scan scan = scan_object(document("{ \"a\" : 0.1 , \"\\u0062\":[123, 1.0e2] }"));
    assert_true(scan_member(&scan, &member));
    assert_str(member.text, "\"a\" : 0.1");
    assert_true(scan_member(&scan, &member));
    assert_str(member.name, "b");
    assert_str(member.value, "[123, 1.0e2]");
    assert_false(scan_member(&scan, &member));
}

TEST(a_name_over_255_bytes_is_empty)
{
    static const char *const first_letters[] = { "a", "\\u0061" };
    for (size_t i = 0; i < COUNT(first_letters); i++) {
        for (int len = 255; len <= 256; len++) {
            struct buf text = BUF_ON_STACK(300);
            buf_addf(&text, "{\"%s%*s\":1}", first_letters[i], len - 1, "");
            struct scan scan = scan_object(document(text.ptr));
            struct scan_member member;
            assert_true(scan_member(&scan, &member));
            assert_int_equal(member.name.len, len == 255 ? 255 : 0);
        }
    }
}

TEST(a_value_of_another_type_holds_nothing)
{
    struct str item;
    struct scan scan = scan_array(document("{\"a\":1}"));
    assert_false(scan_item(&scan, &item));
    assert_str(scan_get(document("[\"a\",1]"), "a"), "");
    assert_str(scan_get(scan_get(STR_NONE, "a"), "b"), "");
    int64_t number;
    assert_false(scan_int(STR("-1"), &number) || scan_int(STR("1.0"), &number) ||
                 scan_int(STR("\"1\""), &number));
    assert_true(scan_int(STR("123"), &number) && number == 123);
}

static json_t *load(struct str text, json_error_t *error)
{
    return json_loadb(text.ptr, text.len, JSON_DECODE_ANY | JSON_ALLOW_NUL, error);
}

/* The tree as the scanner sees it. */
static json_t *rebuild(struct str value)
{
    if (scan_is_string(value)) {
        struct str text = text_of(value);
        return json_stringn(text.len ? text.ptr : "", text.len);
    }
    if (!scan_is_object(value) && !scan_is_array(value))
        return load(value, NULL);
    json_t *tree = scan_is_object(value) ? json_object() : json_array();
    struct scan_member member;
    for (struct scan scan = scan_object(value); scan_member(&scan, &member);)
        json_object_set_new(tree, test_cstr(member.name), rebuild(member.value));
    for (struct scan scan = scan_array(value); scan_item(&scan, &member.value);)
        json_array_append_new(tree, rebuild(member.value));
    return tree;
}

static bool is_documented_leniency(const json_error_t *error)
{
    enum json_error_code code = json_error_code(error);
    return code == json_error_invalid_utf8 || code == json_error_null_byte_in_key ||
           code == json_error_numeric_overflow || strstr(error->text, "invalid Unicode");
}

/* In an allocation of exactly its size, so that a sanitizer sees a read beyond it. */
static struct str mutate(struct str seed, unsigned short state[3])
{
    static const char alphabet[] = "{}[]\",:\\/ \n\x01\x1f\x7f\x80\xc3-+.019eEudtfn";
    char text[256];
    size_t len = seed.len;
    memcpy(text, seed.ptr, len);
    for (long edits = 1 + nrand48(state) % 3; edits && len > 1; edits--) {
        size_t at = (size_t)nrand48(state) % len;
        size_t removed = (size_t)nrand48(state) % 2, added = (size_t)nrand48(state) % 2;
        memmove(text + at + added, text + at + removed, len - at - removed);
        len += added - removed;
        if (added)
            text[at] = alphabet[(size_t)nrand48(state) % (sizeof alphabet - 1)];
        else if (!removed && at)
            len = at;
    }
    return (struct str){ memcpy(ARENA_NEW(test_arena, char, len, &test_err), text, len), len };
}

TEST(mutations_are_judged_and_read_as_by_jansson)
{
    static const char *const seeds[] = {
        "{\"name\":\"a-name-of-several-words\",\"versions\":{\"1.0.0\":{\"size\":120,\"os\":[]}},\"name\":{}"
        "}",
        " [ -0.5e+10 , 0, 1E2, true,false , null, [[{ }], [ ]], \"\" ] ",
        "{\"\\u00e9\\n\":\"\\ud83d\\ude00 \xc3\xa9 \\\"quoted\\\" \\\\\",\"k\":\"\\u0000\"}",
        "-12.5e-3",
    };
    unsigned short random_state[3] = { 1, 2, 3 };
    size_t accepted = 0, refused = 0;
    for (size_t i = 0; i < MUTATIONS; i++) {
        struct str text = mutate(str_from(seeds[i % COUNT(seeds)]), random_state);
        json_error_t error;
        json_auto_t *expected = load(text, &error);
        bool scanned = scan_document(text, &root, &test_err);
        json_auto_t *actual = scanned ? rebuild(root) : NULL;
        if (expected ? !json_equal(actual, expected) : scanned && !is_documented_leniency(&error))
            fail_msg("%s", test_cstr(text));
        accepted += expected != NULL;
        refused += !scanned;
    }
    assert_true(accepted > MUTATIONS / 10 && refused > MUTATIONS / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(the_root_is_the_value_without_its_surroundings),
        UNIT_TEST(broken_documents_say_where),
        UNIT_TEST(depth_is_limited),
        UNIT_TEST(what_jansson_refuses_spoils_only_itself),
        UNIT_TEST(strings_are_unescaped),
        UNIT_TEST(of_equal_names_the_last_counts_after_unescaping),
        UNIT_TEST(members_keep_their_source_text),
        UNIT_TEST(a_name_over_255_bytes_is_empty),
        UNIT_TEST(a_value_of_another_type_holds_nothing),
        UNIT_TEST(mutations_are_judged_and_read_as_by_jansson),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
