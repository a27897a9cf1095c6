#include "support/unit.h"

#include "base/recent.h"

TEST(the_hash_that_was_met_longest_ago_is_forgotten_first)
{
    struct recent recent;
    assert_ok(recent_start(&recent, test_arena, 0, &test_err));
    for (uint64_t hash = 1; hash <= 8; hash++)
        assert_false(recent_meet(&recent, hash));
    assert_true(recent_meet(&recent, 1));
    assert_true(recent_has(&recent, 2));
    assert_false(recent_has(&recent, 9));
    assert_false(recent_meet(&recent, 9));
    assert_true(recent_meet(&recent, 1));
    assert_true(recent_meet(&recent, 3));
    assert_false(recent_meet(&recent, 2));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(the_hash_that_was_met_longest_ago_is_forgotten_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
