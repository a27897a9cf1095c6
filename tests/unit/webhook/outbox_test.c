#include "audit/log_txn.h"
#include "support/stores.h"
#include "webhook/backoff.h"
#include "webhook/outbox.h"

#define REVIEW_OPENED "\"review\":1,\"review_event\":\"opened\""

static const struct webhook soc = { .name = STR_INIT("soc"), .events = ALL_EVENTS };
static const struct attempt accepted = { .is_accepted = true, .status = 200 };

/* `AUTO(scene_close) struct scene scene = scene_open(&soc);` */
struct scene {
    struct store *store;
    struct audit *audit;
    struct outbox outbox;
    int64_t now;
};

static struct scene scene_open(const struct webhook *webhook)
{
    struct scene scene = { .store = test_store("data"), .now = DAY_MS };
    assert_ok(scene.audit = audit_open(scene.store, test_path("log.key"), &system_clock, &test_err));
    assert_ok(outbox_open(scene.store, webhook, &scene.outbox, &test_err));
    return scene;
}

static void scene_close_p(struct scene *scene)
{
    audit_free(scene->audit);
    store_free(scene->store);
}

/* Gives the last one's index. */
static int64_t append(struct scene *scene, int count, const char *kind, const char *fields)
{
    AUTO(log_end) struct log_txn txn = { 0 };
    assert_ok(log_begin(scene->audit, &txn, &test_err));
    while (count--)
        assert_ok(log_add(&txn, NULL, kind, str_from(fields), &test_err));
    assert_ok(log_commit(&txn, &test_err));
    return log_last_index(&txn);
}

static struct claim claim(struct scene *scene)
{
    struct claim claimed;
    assert_ok(outbox_claim(&scene->outbox, test_arena, scene->now, &claimed, &test_err));
    return claimed;
}

static enum shift settle(struct scene *scene, struct claim claimed, struct attempt attempt)
{
    enum shift shift;
    assert_true(claimed.leased_ms);
    assert_ok(outbox_settle(scene->store, test_arena, &claimed, &attempt, scene->now, &shift, &test_err));
    return shift;
}

static struct outbox_state state_of(struct scene *scene)
{
    AUTO(store_return) struct loan loan = store_borrow(scene->store, &test_err);
    struct outbox_state found;
    assert_ok(outbox_state(loan.db, test_arena, soc.name, &found, &test_err));
    return found;
}

TEST(the_lease_of_a_gate_that_died_passes_to_another)
{
    AUTO(scene_close) struct scene first = scene_open(&soc), second = scene_open(&soc);
    append(&first, 2, "alert", "");
    struct claim stale = claim(&first);
    second.now += LEASE_MS - 1;
    assert_false(claim(&second).leased_ms);
    second.now++;
    struct claim fresh = claim(&second);
    assert_int_equal(fresh.message.index, stale.message.index);

    settle(&first, stale, accepted);
    assert_false(claim(&second).leased_ms);
    settle(&second, fresh, accepted);
    assert_int_equal(state_of(&first).row.delivered, 1);
    assert_int_equal(state_of(&first).waiting.count, 1);
}

TEST(a_message_is_abandoned_after_three_days_and_no_sooner)
{
    AUTO(scene_close) struct scene scene = scene_open(&soc);
    append(&scene, 1, "alert", "");
    int64_t began = scene.now;
    while (settle(&scene, claim(&scene), (struct attempt){ .status = 503 }) != SHIFT_ABANDONED) {
        struct outbox_state waiting = state_of(&scene);
        scene.now = outbox_next_attempt(&waiting) - 1;
        assert_false(claim(&scene).leased_ms);
        scene.now++;
    }
    assert_in_range(scene.now - began, 3 * DAY_MS, 4 * DAY_MS);
    assert_int_equal(state_of(&scene).row.abandoned, 1);
    assert_int_equal(state_of(&scene).waiting.count, 0);
}

TEST(an_alert_goes_before_a_flood_of_review_items)
{
    AUTO(scene_close) struct scene scene = scene_open(&soc);
    append(&scene, 6000, "refuse", REVIEW_OPENED);
    int64_t alert = append(&scene, 1, "alert", "");
    settle(&scene, claim(&scene), accepted);
    assert_true(scene.outbox.is_behind);
    assert_int_equal(claim(&scene).message.index, alert);
    assert_false(scene.outbox.is_behind);
    assert_int_equal(state_of(&scene).waiting.count, 6000);
}

TEST(an_event_that_is_wanted_later_brings_no_history)
{
    struct webhook narrow = { .name = soc.name, .events = events_named(STR("alert")) };
    AUTO(scene_close) struct scene before = scene_open(&narrow);
    append(&before, 1, "refuse", REVIEW_OPENED);
    assert_false(claim(&before).leased_ms);
    AUTO(scene_close) struct scene after = scene_open(&soc);
    int64_t later = append(&after, 1, "refuse", REVIEW_OPENED);
    assert_int_equal(claim(&after).message.index, later);
}

TEST(a_receiver_rests_as_its_answer_calls_for)
{
    static const struct {
        struct attempt last;
        int64_t least_ms;
    } cases[] = {
        { { .status = 0 }, MINUTE_MS },
        { { .status = 429 }, MINUTE_MS },
        { { .status = 502 }, MINUTE_MS },
        { { .status = 403 }, SECOND_MS },
        { { .status = 500 }, SECOND_MS },
        { { .status = 410 }, HOUR_MS },
        { { .status = 503, .wait_ms = 365 * DAY_MS }, HOUR_MS },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_in_range(backoff_of_receiver(&cases[i].last, INT64_MAX), cases[i].least_ms,
                        cases[i].least_ms * 11 / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(the_lease_of_a_gate_that_died_passes_to_another),
        UNIT_TEST(a_message_is_abandoned_after_three_days_and_no_sooner),
        UNIT_TEST(an_alert_goes_before_a_flood_of_review_items),
        UNIT_TEST(an_event_that_is_wanted_later_brings_no_history),
        UNIT_TEST(a_receiver_rests_as_its_answer_calls_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
