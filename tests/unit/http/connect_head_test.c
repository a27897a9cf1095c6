#include "http/connect_head.h"

#include "support/unit.h"

TEST(a_start_may_be_cut_anywhere)
{
    assert_true(connect_head_begins(STR("C")));
    assert_true(connect_head_begins(STR("CONNECT a:1")));
    assert_false(connect_head_begins(STR("COPY /")));
    assert_false(connect_head_begins(STR("CONNECTS")));
    assert_false(connect_head_begins(STR_NONE));
}

TEST(a_head_ends_at_its_first_empty_line)
{
    assert_int_equal(connect_head_measure(STR("a\r\n\r"), 0), 0);
    assert_int_equal(connect_head_measure(STR("a\r\n\r\nb\r\n\r\n"), 4), 5);
    assert_int_equal(connect_head_measure(STR("a\n\nb"), 0), 3);
}

static struct connect_head parsed(const char *text)
{
    struct connect_head head;
    assert_ok(connect_head_parse(str_from(text), &head, &test_err));
    return head;
}

TEST(headers_are_read_in_any_case)
{
    struct connect_head head =
        parsed("CONNECT [::1]:443 HTTP/1.1\nproxy-authorization:\tBasic eA== \nvia: x\n\n");
    assert_str(head.authority, "[::1]:443");
    assert_str(head.proxy_authorization, "Basic eA==");
    assert_true(head.keeps_alive && head.forwarded);
    assert_false(parsed("CONNECT a:1 HTTP/1.1\r\nProxy-Connection: Close\r\n\r\n").keeps_alive);
    assert_false(parsed("CONNECT a:1 HTTP/1.0\r\n\r\n").keeps_alive);
}

TEST(an_empty_credential_is_not_an_absent_one)
{
    assert_null(parsed("CONNECT a:1 HTTP/1.1\r\nAuthorization: x\r\n\r\n").proxy_authorization.ptr);
    assert_non_null(parsed("CONNECT a:1 HTTP/1.1\r\nProxy-Authorization:\r\n\r\n").proxy_authorization.ptr);
    assert_non_null(parsed("CONNECT a:1 HTTP/1.1\r\nProxy-Authorization: \r\n\r\n").proxy_authorization.ptr);
}

TEST(what_could_be_read_two_ways_is_refused)
{
    static const char *const texts[] = {
        "CONNECT a:1\r\n\r\n",
        "CONNECT a:1 b:2 HTTP/1.1\r\n\r\n",
        "CONNECT a:1 HTTP/2.0\r\n\r\n",
        "CONNECT a:1 HTTP/1.1\r\nA: b\r\n Proxy-Authorization: c\r\n\r\n",
        "CONNECT a:1 HTTP/1.1\r\nProxy-Authorization : c\r\n\r\n",
        "CONNECT a:1 HTTP/1.1\r\nProxy-Authorization: b\r\nProxy-Authorization: c\r\n\r\n",
    };
    struct connect_head head;
    for (size_t i = 0; i < COUNT(texts); i++)
        assert_fails(connect_head_parse(str_from(texts[i]), &head, &test_err), ERR_INVALID, "CONNECT");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_start_may_be_cut_anywhere),
        UNIT_TEST(a_head_ends_at_its_first_empty_line),
        UNIT_TEST(headers_are_read_in_any_case),
        UNIT_TEST(an_empty_credential_is_not_an_absent_one),
        UNIT_TEST(what_could_be_read_two_ways_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
