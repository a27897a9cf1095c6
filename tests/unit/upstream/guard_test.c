/* The guard only answers questions, so nothing here is ever connected to. */
#include "support/unit.h"

#include "upstream/guard.h"

#define PUBLIC_ADDRESS "11.0.0.0"

static struct guard guard;
static struct upstream upstream;

static const struct url *url_of(const char *text)
{
    struct url *url = ARENA_NEW(test_arena, struct url, 1, &test_err);
    assert_ok(url && url_parse(test_arena, str_from(text), url, &test_err));
    return url;
}

static struct ip_range range_of(const char *text)
{
    struct ip_range range;
    assert_ok(ip_range_parse(str_from(text), &range, &test_err));
    return range;
}

static void start(const char *url)
{
    guard = (struct guard){ .mutex = PTHREAD_MUTEX_INITIALIZER };
    upstream = (struct upstream){ .url = *url_of(url) };
}

static void add_file_host(const char *host)
{
    struct alias alias = { 0 };
    assert_true(endpoint_parse(str_from(host), &alias.endpoint));
    assert_ok(LIST_PUSH(test_arena, &upstream.file_hosts, alias, &test_err));
}

static bool may_connect(const char *url, const char *address)
{
    return guard_check_address(&guard, &upstream, url_of(url), range_of(address).first, &test_err);
}

static bool may_proxy(const char *url)
{
    return guard_check_host(&guard, &upstream, url_of(url), &test_err);
}

static bool may_move_to(const char *url)
{
    return guard_check_moved_listing(&guard, &upstream, url_of(url), &test_err);
}

TEST(the_address_counts_and_not_the_name)
{
    start("https://registry.example/");
    assert_ok(may_connect("https://files.example/", PUBLIC_ADDRESS));
    assert_fails(may_connect("https://files.example/", "10.0.0.5"), ERR_UPSTREAM, "files.example, a private");
    assert_false(may_connect("https://registry.example:8443/", "10.0.0.5"));
}

TEST(an_upstream_may_point_to_where_it_has_answered)
{
    start("https://registry.example/");
    assert_true(guard_must_meet(&upstream));
    assert_ok(may_connect("https://registry.example/a", "10.0.0.5"));
    guard_note_home(&guard, range_of("10.0.0.5").first);
    assert_ok(may_connect("https://files.example:8443/", "10.0.0.5"));
    assert_false(may_connect("https://registry.example:8443/", "10.0.0.6"));
}

TEST(a_public_upstream_cannot_rebind_its_way_in)
{
    start("http://registry.example/");
    guard_note_home(&guard, range_of(PUBLIC_ADDRESS).first);
    assert_false(may_connect("http://registry.example/a", "127.0.0.1"));
    assert_false(may_connect("http://registry.example:8080/", "127.0.0.1"));
}

TEST(localhost_is_both_of_its_addresses_and_no_other)
{
    start("http://localhost:4873/");
    assert_false(guard_must_meet(&upstream));
    assert_ok(may_connect("http://127.0.0.1:1/", "127.0.0.1") && may_connect("http://[::1]:1/", "::1"));
    assert_false(may_connect("http://127.0.0.2:4873/", "127.0.0.2"));
}

TEST(the_operator_may_name_hosts_and_ranges)
{
    start("https://registry.example/");
    add_file_host("files.example");
    add_file_host("blobs.example:9000");
    assert_ok(LIST_PUSH(test_arena, &guard.allowed, range_of("10.1.0.0/16"), &test_err));
    assert_ok(LIST_PUSH(test_arena, &upstream.allow_addresses, range_of("fd00::7"), &test_err));
    assert_ok(may_connect("https://FILES.example:8443/", "10.0.0.5"));
    assert_ok(may_connect("https://blobs.example:9000/", "10.0.0.5"));
    assert_false(may_connect("https://blobs.example:9001/", "10.0.0.5"));
    assert_ok(may_connect("https://other.example/", "10.1.2.3") &&
              may_connect("https://other.example/", "fd00::7"));
    assert_false(may_connect("https://other.example/", "10.2.0.0"));
    struct alias alias = { .endpoint.host = STR("npm.internal") };
    assert_ok(LIST_PUSH(test_arena, &upstream.aliases, alias, &test_err));
    assert_ok(may_connect("https://npm.internal/", "10.0.0.5") && may_proxy("https://npm.internal/"));
    assert_false(may_connect("https://npm.internal:9000/", "10.0.0.5"));
}

TEST(behind_a_proxy_the_host_is_judged_as_written)
{
    start("https://registry.internal/");
    add_file_host("files.internal");
    assert_ok(LIST_PUSH(test_arena, &guard.allowed, range_of("10.1.0.0/16"), &test_err));
    assert_ok(may_proxy("https://files.example/") && may_proxy("https://registry.internal:8443/"));
    assert_ok(may_proxy("https://files.internal/") && may_proxy("https://10.1.0.1/"));
    assert_false(may_proxy("https://db.internal/") || may_proxy("https://0xa000001/"));
    assert_false(may_proxy("https://localhost/") || may_proxy("https://[::1]/"));
}

TEST(a_private_name_stays_at_its_origin)
{
    start("https://acme.example/npm/");
    const struct upstream catch_all = { .name = STR("npm"), .url = *url_of("https://registry.example/") };
    guard.catch_all = &catch_all;
    assert_ok(LIST_PUSH(test_arena, &upstream.match, STR("@acme/*"), &test_err));
    assert_fails(may_move_to("https://Registry.Example./ui"), ERR_UPSTREAM, "the upstream \"npm\"");
    assert_fails(may_move_to("https://other.example/ui"), ERR_UPSTREAM, "passes the name on");
    assert_ok(may_move_to("https://acme.example/v2/ui"));
    add_file_host("registry.example");
    assert_ok(may_move_to("https://registry.example/ui"));
}

TEST(two_upstreams_on_one_server_are_told_apart_by_path)
{
    start("https://registry.example/acme/");
    struct upstream catch_all = { .name = STR("npm"), .url = *url_of("https://registry.example/public/") };
    guard.catch_all = &catch_all;
    assert_ok(LIST_PUSH(test_arena, &upstream.match, STR("@acme/*"), &test_err));
    assert_false(may_move_to("https://registry.example/public/ui"));
    assert_ok(may_move_to("https://registry.example/blobs/ui"));
    catch_all.url = *url_of("https://registry.example/");
    assert_ok(may_move_to("https://registry.example/acme/ui/"));
    assert_false(may_move_to("https://registry.example/ui"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(the_address_counts_and_not_the_name),
        UNIT_TEST(an_upstream_may_point_to_where_it_has_answered),
        UNIT_TEST(a_public_upstream_cannot_rebind_its_way_in),
        UNIT_TEST(localhost_is_both_of_its_addresses_and_no_other),
        UNIT_TEST(the_operator_may_name_hosts_and_ranges),
        UNIT_TEST(behind_a_proxy_the_host_is_judged_as_written),
        UNIT_TEST(a_private_name_stays_at_its_origin),
        UNIT_TEST(two_upstreams_on_one_server_are_told_apart_by_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
