#include "support/unit.h"

#include "upstream/address.h"

/* Hosts, with spaces between them. */
static void assert_all_are(const char *kind, const char *hosts)
{
    for (struct str rest = str_from(hosts), host; str_next(&rest, ' ', &host);) {
        const char *found = host_name_kind(host);
        if (kind ? !str_contains(str_from(found), kind) : found != NULL)
            fail_msg("%s is %s", test_cstr(host), found ? found : "public");
    }
}

TEST(each_block_is_known_to_its_edges)
{
    assert_all_are("loopback", "127.0.0.0 127.0.0.2 127.255.255.255 [::1]");
    assert_all_are("unspecified", "0.0.0.0 0.255.255.255 [::]");
    assert_all_are("link-local", "169.254.0.0 169.254.255.255 [fe80::1] [febf::1]");
    assert_all_are("private", "10.0.0.0 10.255.255.255 172.16.0.0 172.31.255.255 192.168.0.0 192.168.255.255 "
                              "100.64.0.0 100.127.255.255 168.63.129.16 [fc00::] [fdff::1] [fec0::1]");
    assert_all_are("multicast", "224.0.0.1 239.255.255.255 [ff02::1]");
    assert_all_are("reserved",
                   "192.0.0.192 192.0.2.1 198.18.0.0 198.19.255.255 198.51.100.1 203.0.113.1 "
                   "240.0.0.0 255.255.255.255 [100::1] [2001:db8::1] [2001:2::1] [3fff::1] [4000::]");
}

TEST(their_neighbours_are_public)
{
    assert_all_are(NULL,
                   "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 "
                   "169.253.255.255 169.255.0.0 172.15.255.255 172.32.0.0 192.167.255.255 192.169.0.0 "
                   "198.17.255.255 198.20.0.0 223.255.255.255 [2001:200::] [2003::] [2a00::1]");
}

TEST(an_ipv4_address_cannot_hide_in_ipv6)
{
    assert_all_are("loopback", "[::ffff:127.0.0.1] [::ffff:7f00:2] [64:ff9b::127.0.0.1]");
    assert_all_are("private", "[::ffff:10.0.0.1] [64:ff9b::a00:1]");
    assert_all_are("tunnel", "[2002:7f00:1::] [2002:b00:0::] [2001::1] 192.88.99.1");
    assert_all_are("reserved", "[::127.0.0.1] [::ffff:0:7f00:1] [64:ff9b:1::b00:0]");
    assert_all_are(NULL, "[::ffff:11.0.0.0] [64:ff9b::11.0.0.0]");
}

TEST(odd_spellings_mean_what_a_resolver_takes_them_for)
{
    assert_all_are("loopback",
                   "127.1 127.0.1 2130706433 0x7f000001 0X7F.1 0177.0.0.01 017700000001 127.0.0.1. "
                   "localhost LocalHost. files.localhost");
    assert_all_are("unspecified", "0 0x0");
    assert_all_are("malformed", "127.0.0.1.1 4294967297 127.0.0.1.. 127。0。0。1 %31%32%37.1 [::1");
}

TEST(names_that_only_a_local_resolver_knows_are_not_public)
{
    assert_all_are("local name", "nas nas. db.internal printer.LOCAL a.b.svc.cluster.local router.home.arpa");
    assert_all_are(NULL, "registry.example Files.Registry.Example. notlocalhost.example internal.example");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(each_block_is_known_to_its_edges),
        UNIT_TEST(their_neighbours_are_public),
        UNIT_TEST(an_ipv4_address_cannot_hide_in_ipv6),
        UNIT_TEST(odd_spellings_mean_what_a_resolver_takes_them_for),
        UNIT_TEST(names_that_only_a_local_resolver_knows_are_not_public),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
