#include "support/unit.h"

#include "base/ip.h"

#include <netinet/in.h>

static struct ip_range range(const char *text)
{
    struct ip_range out;
    assert_ok(ip_range_parse(str_from(text), &out, &test_err));
    return out;
}

TEST(a_range_has_one_spelling)
{
    static const char *const cases[][2] = {
        { "10.0.0.7", "10.0.0.7" },        { "10.0.0.7/32", "10.0.0.7" },
        { "::ffff:10.0.0.7", "10.0.0.7" }, { "::FFFF:a00:0/104", "10.0.0.0/8" },
        { "0.0.0.0/0", "0.0.0.0/0" },      { "[::1]", "::1" },
        { "FD00:0:0::/8", "fd00::/8" },    { "::/0", "::/0" },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_string_equal(ip_range_text(range(cases[i][0])).text, cases[i][1]);
}

TEST(what_is_no_range_is_refused)
{
    static const char *const cases[] = {
        "",           "localhost",  "127.1",     "0x7f.0.0.1", "010.0.0.1",   "2130706433",
        "10.0.0.256", "[10.0.0.1]", "[::1",      "fe80::1%lo", "10.0.0.0/33", "10.0.0.0/",
        "::/129",     "10.0.0.1/8", "fd00::1/8", "/8",         "10.0.0.0/-1", "10.0.0.1:80",
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct ip_range out;
        assert_false(ip_range_parse(str_from(cases[i]), &out, &test_err));
        assert_int_equal(test_err.kind, ERR_INVALID);
    }
}

TEST(a_range_ends_at_its_edges)
{
    struct ip_range twelve = range("172.16.0.0/12");
    assert_true(ip_range_holds(twelve, range("172.16.0.0").first));
    assert_true(ip_range_holds(twelve, range("172.31.255.255").first));
    assert_false(ip_range_holds(twelve, range("172.15.255.255").first));
    assert_false(ip_range_holds(twelve, range("172.32.0.0").first));
    assert_false(ip_range_holds(range("0.0.0.0/0"), range("::1").first));
}

TEST(both_families_of_socket_give_the_same_address)
{
    struct sockaddr_in four = { .sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
    struct sockaddr_in6 six = { .sin6_family = AF_INET6,
                                .sin6_addr.s6_addr = { [10] = 0xff, 0xff, 127, 0, 0, 1 } };
    struct ip a, b;
    assert_true(ip_from_socket((struct sockaddr *)&four, &a) && ip_from_socket((struct sockaddr *)&six, &b));
    assert_true(ip_eq(a, b) && ip_is_v4(a));
    assert_string_equal(ip_text(b).text, "127.0.0.1");
    assert_false(ip_from_socket(&(struct sockaddr){ .sa_family = AF_UNIX }, &a));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_range_has_one_spelling),
        UNIT_TEST(what_is_no_range_is_refused),
        UNIT_TEST(a_range_ends_at_its_edges),
        UNIT_TEST(both_families_of_socket_give_the_same_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
