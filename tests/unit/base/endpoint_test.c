#include "support/unit.h"

#include "base/endpoint.h"

static const char *spelled(struct endpoint endpoint)
{
    struct buf text = buf_start(test_arena, KIB);
    buf_add_endpoint(&text, endpoint);
    return test_cstr(buf_text(&text));
}

TEST(spellings_of_one_place_are_equal)
{
    static const char *const cases[][2] = {
        { "Registry.Example", "registry.example" },
        { "registry.example.:443", "registry.example" },
        { "registry.example:80", "registry.example" },
        { "registry.example:08443", "registry.example:8443" },
        { "[::1]", "[::1]" },
        { "[::1]:4880", "[::1]:4880" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct endpoint given, normal;
        assert_true(endpoint_parse(str_from(cases[i][0]), &given) &&
                    endpoint_parse(str_from(cases[i][1]), &normal));
        assert_true(endpoint_eq(given, normal));
        assert_string_equal(spelled(given), cases[i][1]);
    }
}

TEST(what_is_no_plain_host_is_rejected)
{
    static const char *const cases[] = {
        "",   ":443", "a:",  "a:0", "a:65536", "a:-1", "a:1:2", "::1", "[::1", "[a]",
        ".a", "a..b", "a..", "*.a", "a b",     "a\"",  "a\n",   "u@a", "a/b",  "[::1%25eth0]",
    };
    struct endpoint endpoint;
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_false(endpoint_parse(str_from(cases[i]), &endpoint));
    assert_false(endpoint_parse(str_from(test_format("%0254d", 1)), &endpoint));
}

TEST(a_url_splits_only_where_every_parser_would_split_it)
{
    struct endpoint endpoint;
    struct str rest;
    assert_true(endpoint_split_url(STR("HTTP://a.example:81?b/c"), &endpoint, &rest));
    assert_string_equal(spelled(endpoint), "a.example:81");
    assert_str(rest, "?b/c");
    static const char *const cases[] = {
        "http://a.example@b.example/",
        "http://a.example\\b.example/",
        "http:/a.example/",
        "ftp://a.example/",
        "/a",
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_false(endpoint_split_url(str_from(cases[i]), &endpoint, &rest));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(spellings_of_one_place_are_equal),
        UNIT_TEST(what_is_no_plain_host_is_rejected),
        UNIT_TEST(a_url_splits_only_where_every_parser_would_split_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
