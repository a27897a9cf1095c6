#include "support/unit.h"

#include "upstream/breaker.h"

TEST(one_request_tries_after_each_pause_which_doubles_up_to_a_limit)
{
    struct breaker breaker = { .mutex = PTHREAD_MUTEX_INITIALIZER };
    static const int64_t pauses_ms[] = { 1000, 2000, 4000, 8000, 16000, 30000, 30000 };
    int64_t now_ms = 100;
    assert_true(breaker_admits(&breaker, now_ms) && breaker_admits(&breaker, now_ms));
    for (size_t i = 0; i < COUNT(pauses_ms); i++) {
        assert_int_equal(breaker_note_failure(&breaker, now_ms, now_ms), i == 0);
        now_ms += pauses_ms[i];
        assert_true(breaker_is_pausing(&breaker, now_ms - 1));
        assert_false(breaker_admits(&breaker, now_ms - 1));
        assert_true(breaker_admits(&breaker, now_ms));
        assert_false(breaker_admits(&breaker, now_ms) || breaker_is_pausing(&breaker, now_ms));
    }
    assert_true(breaker_is_failing(&breaker));
    assert_true(breaker_note_success(&breaker, now_ms));
    assert_false(breaker_note_success(&breaker, now_ms) || breaker_is_failing(&breaker));
    assert_true(breaker_admits(&breaker, now_ms) && breaker_admits(&breaker, now_ms));
}

TEST(a_slow_failure_earns_a_longer_pause_and_those_beside_it_change_nothing)
{
    struct breaker breaker = { .mutex = PTHREAD_MUTEX_INITIALIZER };
    assert_true(breaker_note_failure(&breaker, 1000, 6000));
    assert_false(breaker_note_failure(&breaker, 2000, 7000));
    assert_false(breaker_note_success(&breaker, 3000));
    assert_false(breaker_admits(&breaker, 25999));
    assert_true(breaker_admits(&breaker, 26000));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(one_request_tries_after_each_pause_which_doubles_up_to_a_limit),
        UNIT_TEST(a_slow_failure_earns_a_longer_pause_and_those_beside_it_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
