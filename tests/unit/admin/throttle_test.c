#include "admin/throttle.h"
#include "support/unit.h"

#define REFILL_MS (THROTTLE_REFILL_S * SECOND_MS)

static struct ip address(const char *text)
{
    struct ip ip;
    assert_true(ip_parse(str_from(text), &ip));
    return ip;
}

static int allowance(struct throttle *throttle, const char *from, int64_t now_ms)
{
    int failures = 0;
    for (; !throttle_is_spent(throttle, address(from), now_ms); failures++)
        throttle_charge(throttle, address(from), now_ms);
    return failures;
}

TEST(an_allowance_comes_back_with_time_however_far_it_was_overdrawn)
{
    struct throttle *throttle = throttle_new(test_arena, &test_err);
    assert_int_equal(allowance(throttle, "192.0.2.1", DAY_MS), THROTTLE_ALLOWANCE);
    for (int i = 0; i < 1000; i++)
        throttle_charge(throttle, address("192.0.2.1"), DAY_MS);
    assert_int_equal(allowance(throttle, "192.0.2.1", DAY_MS + REFILL_MS - 1), 0);
    assert_int_equal(allowance(throttle, "192.0.2.1", DAY_MS + REFILL_MS), 1);
    assert_int_equal(allowance(throttle, "192.0.2.1", 2 * DAY_MS), THROTTLE_ALLOWANCE);
}

TEST(an_ipv6_network_has_one_allowance)
{
    struct throttle *throttle = throttle_new(test_arena, &test_err);
    assert_int_equal(allowance(throttle, "2001:db8::1", DAY_MS), THROTTLE_ALLOWANCE);
    assert_int_equal(allowance(throttle, "2001:db8::ffff:2", DAY_MS), 0);
    /* Any one of them may share the slot. */
    assert_true(allowance(throttle, "2001:db8:0:1::1", DAY_MS) ||
                allowance(throttle, "2001:db8:0:2::1", DAY_MS) ||
                allowance(throttle, "2001:db8:0:3::1", DAY_MS));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(an_allowance_comes_back_with_time_however_far_it_was_overdrawn),
        UNIT_TEST(an_ipv6_network_has_one_allowance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
