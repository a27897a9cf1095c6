#include "support/unit.h"

#include "base/clock.h"
#include "gate/account.h"

static struct account *account_with(const char *assignment, int64_t window_ms)
{
    struct str own = STR_NONE;
    struct account *account = account_new(window_ms, 0, &test_err);
    assert_ok(account && quotas_amend(test_arena, str_from(assignment), &own, &test_err));
    account_set_limits(account, quotas_in_force((struct quotas){ 0 }, own));
    return account;
}

TEST(a_rate_is_given_back_evenly_and_never_saved_up)
{
    struct account *account = account_with("requests=2", MINUTE_MS);
    account_let_time_pass(account, HOUR_MS);
    assert_ok(account_spend(account, QUOTA_REQUESTS, 2, &test_err));
    assert_fails(account_spend(account, QUOTA_REQUESTS, 1, &test_err), ERR_QUOTA, "requests, 2 in 1m");
    int64_t wait_ms = test_err.wait_ms;
    assert_in_range(wait_ms, 30 * SECOND_MS, 31 * SECOND_MS);
    for (int64_t passed_ms = 0; passed_ms < 30 * SECOND_MS; passed_ms += 100)
        account_let_time_pass(account, HOUR_MS + passed_ms);
    assert_false(account_check(account, QUOTA_REQUESTS, &test_err));
    account_let_time_pass(account, HOUR_MS + wait_ms);
    assert_ok(account_check(account, QUOTA_REQUESTS, &test_err));
    assert_false(account_is_blank(account));
    account_let_time_pass(account, 2 * HOUR_MS);
    assert_true(account_is_blank(account));
    sponsor_release(&account->sponsor);
}

TEST(files_on_their_way_share_their_room)
{
    struct account *account = account_with("fetched-bytes = 1kB", HOUR_MS);
    struct influx first = { account, .room = 100 }, second = first, huge = first;
    assert_ok(influx_add(&first, 60, &test_err));
    assert_fails(influx_add(&second, 60, &test_err), ERR_QUOTA, "at once");
    assert_true(test_err.wait_ms > 0);
    influx_end_p(&second);
    assert_ok(influx_add(&first, 40, &test_err));
    influx_end_p(&first);
    assert_fails(influx_add(&huge, 101, &test_err), ERR_QUOTA, "at once");
    assert_int_equal(test_err.wait_ms, 0);
    sponsor_release(&account->sponsor);
}

TEST(a_sandboxs_own_limits_are_checked_and_can_be_taken_off)
{
    struct str own = STR_NONE;
    const char *const wrong[] = {
        "", "requests", "request=1", "requests=-1", "requests=1kB", "bytes=9999999TiB"
    };
    for (size_t i = 0; i < COUNT(wrong); i++)
        assert_fails(quotas_amend(test_arena, str_from(wrong[i]), &own, &test_err), ERR_INVALID, "quota");
    assert_ok(quotas_amend(test_arena, STR("unknown_names=0"), &own, &test_err) &&
              quotas_amend(test_arena, STR("Bytes=2KiB"), &own, &test_err));
    assert_true(str_is(own, "{\"bytes\":2048,\"unknown_names\":0}"));
    assert_ok(quotas_amend(test_arena, STR("unknown_names=default"), &own, &test_err) &&
              quotas_amend(test_arena, STR("bytes=default"), &own, &test_err));
    assert_int_equal(own.len, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_rate_is_given_back_evenly_and_never_saved_up),
        UNIT_TEST(files_on_their_way_share_their_room),
        UNIT_TEST(a_sandboxs_own_limits_are_checked_and_can_be_taken_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
