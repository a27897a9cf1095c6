#include "support/unit.h"

#include "base/buf.h"
#include "base/url.h"

#define HOST "https://registry.example"
#define PAGE HOST "/simple/demo/?page=1"

static struct url url;

TEST(a_url_comes_apart)
{
    struct str text = STR("HTTPS://us%40er:p%2Fa+ss@Registry.Example:8443/a/b?c=d#e");
    assert_ok(url_parse(test_arena, text, &url, &test_err));
    assert_true(str_is_nocase(url.text, "https://registry.example:8443/a/b?c=d") && url.secure);
    assert_str(url.origin, "https://registry.example:8443");
    assert_str(url.port, "8443");
    assert_str(url.path, "/a/b");
    assert_str(url.query, "c=d");
    assert_str(url.user, "us@er");
    assert_str(url.password, "p/a+ss");
}

TEST(origins_always_have_a_port)
{
    static const char *const cases[][2] = {
        { HOST, HOST ":443" },
        { "http://registry.example/", "http://registry.example:80" },
        { "http://[::1]:4880/npm/", "http://[::1]:4880" },
        { HOST "@other.example/", "https://other.example:443" },
        { HOST "#@other.example/", HOST ":443" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_ok(url_parse(test_arena, str_from(cases[i][0]), &url, &test_err));
        assert_str(url.origin, cases[i][1]);
    }
}

TEST(links_resolve_against_their_page)
{
    static const char *const cases[][2] = {
        { "p-1.0.tar.gz#sha256=00", HOST "/simple/demo/p-1.0.tar.gz" },
        { "../../packages/p-1.0.tar.gz", HOST "/packages/p-1.0.tar.gz" },
        { "../../../../p.whl", HOST "/p.whl" },
        { "./a/../p.whl", HOST "/simple/demo/p.whl" },
        { "/p-1%2Blocal+x.whl?a=b", HOST "/p-1%2Blocal+x.whl?a=b" },
        { "a b\xc3\xa9.whl", HOST "/simple/demo/a%20b%C3%A9.whl" },
        { "//files.example/p.whl", "https://files.example/p.whl" },
        { "http://files.example/p.whl", "http://files.example/p.whl" },
        { "?page=2", HOST "/simple/demo/?page=2" },
        { "#top", PAGE },
        { "", PAGE },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_ok(url_resolve(test_arena, STR(PAGE), str_from(cases[i][0]), &url, &test_err));
        /* libcurl's releases differ in the case of their hex digits. */
        if (!str_is_nocase(url.text, cases[i][1]))
            fail_msg("%s gave %s", cases[i][0], url.text.ptr);
    }
}

TEST(credentials_do_not_follow_a_link_to_another_host)
{
    static const char *const links[] = { "//files.example/p.whl", "https://files.example/p.whl" };
    for (size_t i = 0; i < COUNT(links); i++) {
        assert_ok(url_resolve(test_arena, STR("https://me:secret@registry.example/"), str_from(links[i]),
                              &url, &test_err));
        assert_true(!url.user.len && !url.password.len);
    }
}

TEST(bad_urls_are_refused_without_being_repeated)
{
    static const struct str cases[] = {
        { 0 },
        STR_INIT("registry.example/secret"),
        STR_INIT("/secret"),
        STR_INIT("file:///secret"),
        STR_INIT("ftp://registry.example/secret"),
        STR_INIT("https://"),
        STR_INIT(HOST ":99999/secret"),
        STR_INIT(HOST "/secret\r\nHost: x"),
        STR_INIT(HOST "/secret\0x"),
        STR_INIT("https://me:secret%0A@registry.example/"),
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_fails(url_parse(test_arena, cases[i], &url, &test_err), ERR_INVALID, "URL");
        assert_false(str_contains(str_from(test_err.text), "secret"));
    }
    assert_fails(url_resolve(test_arena, STR(PAGE), STR("file:///a"), &url, &test_err), ERR_INVALID, "http");
}

TEST(length_is_limited)
{
    struct buf text = buf_start(test_arena, MIB);
    buf_addf(&text, HOST "/%0*d", (int)(URL_MAX - strlen(HOST "/")), 0);
    assert_ok(url_parse(test_arena, buf_text(&text), &url, &test_err));
    buf_addc(&text, '0');
    assert_fails(url_parse(test_arena, buf_text(&text), &url, &test_err), ERR_INVALID, "over 8192 bytes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_url_comes_apart),
        UNIT_TEST(origins_always_have_a_port),
        UNIT_TEST(links_resolve_against_their_page),
        UNIT_TEST(credentials_do_not_follow_a_link_to_another_host),
        UNIT_TEST(bad_urls_are_refused_without_being_repeated),
        UNIT_TEST(length_is_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
