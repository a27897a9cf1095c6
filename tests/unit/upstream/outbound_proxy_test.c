#include "support/host.h"

#include "upstream/outbound_proxy.h"

#include <stdlib.h>

static struct outbound_proxy proxy;

static bool parse(const char *text)
{
    return outbound_proxy_parse(test_arena, str_from(text), &proxy, &test_err);
}

static struct str route(const char *text)
{
    struct url url;
    assert_ok(url_parse(test_arena, str_from(text), &url, &test_err));
    return str_from(outbound_proxy_for(&proxy, &url));
}

TEST(a_proxy_comes_apart)
{
    static const char *const cases[][2] = {
        { "proxy.example:3128", "http://proxy.example:3128" },
        { "HTTPS://proxy.example/", "https://proxy.example:443" },
        { "http://[::1]", "http://[::1]:80" },
        { "socks://proxy.example:9050", "socks5h://proxy.example:9050" },
        { "socks5h://me:p%40ss@proxy.example", "socks5h://proxy.example:1080" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_ok(parse(cases[i][0]));
        assert_str(proxy.url, cases[i][1]);
    }
    assert_str(proxy.user, "me");
    assert_str(proxy.password, "p@ss");
}

TEST(a_bad_one_is_refused_without_being_repeated)
{
    static const char *const cases[] = { "secret",
                                         "ftp://secret",
                                         "http://me:secret/@proxy.example",
                                         "http://proxy.example/secret",
                                         "http://me:secret@",
                                         "http://me:secret" };
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_fails(parse(cases[i]), ERR_INVALID, "expected none");
        assert_null(strstr(test_err.text, "secret"));
    }
}

TEST(the_environment_counts_only_where_nothing_is_set)
{
    host_reset();
    setenv("HTTPS_PROXY", "secure:1", 1);
    setenv("HTTP_PROXY", "ignored:1", 1);
    setenv("NO_PROXY", "a.example, .b.example *.c.example,10.0.0.1/8,::1", 1);
    proxy = (struct outbound_proxy){ 0 };
    assert_str(route("https://nota.example/"), "secure:1");
    assert_str(route("https://11.0.0.0/"), "secure:1");
    assert_str(route("http://registry.example/"), "");
    static const char *const direct[] = { "A.example",   "x.a.example.", "b.example",
                                          "x.c.example", "10.9.9.9",     "[::1]" };
    for (size_t i = 0; i < COUNT(direct); i++)
        assert_str(route(test_format("https://%s/", direct[i])), "");
    assert_ok(parse("None"));
    assert_str(route("https://registry.example/"), "");
    assert_ok(parse("given:1"));
    assert_str(route("https://a.example/"), "http://given:1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_proxy_comes_apart),
        UNIT_TEST(a_bad_one_is_refused_without_being_repeated),
        UNIT_TEST(the_environment_counts_only_where_nothing_is_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
