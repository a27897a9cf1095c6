#include "support/stores.h"

#include "audit/review_filing.h"
#include "audit/review_settling.h"
#include "audit/sandbox.h"

#define NOON (20000 * DAY_MS + 12 * HOUR_MS)

static int64_t now_ms;

static int64_t read_now(void *context)
{
    return *(int64_t *)context;
}

struct queue {
    struct store *store;
    struct audit *audit;
    int sandboxes;
};

static struct queue queue_open(void)
{
    static const struct clock clock = { read_now, &now_ms };
    struct queue queue = { .store = test_store("data") };
    now_ms = NOON;
    assert_ok(queue.audit = audit_open(queue.store, test_path("key"), &clock, &test_err));
    return queue;
}

static void queue_close_p(struct queue *queue)
{
    audit_free(queue->audit);
    store_free(queue->store);
}

/* A new sandbox meets these versions of one package or, if `like` has no name, as many packages. Gives the
 * index of its first entry. */
static int64_t meet(struct queue *queue, struct concern like, int first, int count)
{
    struct sandbox_spec spec = { .id = str_from(test_format("box%d", queue->sandboxes++)),
                                 .details.ttl_ms = HOUR_MS };
    struct sandbox created, *sandbox;
    struct str token;
    assert_ok(sandbox_create(queue->audit, test_arena, &spec, &created, &token, &test_err));
    AUTO(log_end) struct log_txn txn = { 0 };
    assert_ok(log_begin(queue->audit, &txn, &test_err));
    assert_ok(sandbox = log_sandbox(&txn, spec.id, &test_err));
    for (int i = first; i < first + count; i++) {
        struct str version = str_from(test_format("1.0.%d", i));
        struct concern concern = { like.outcome,       STR("npm"),      like.name.len ? like.name : version,
                                   STR("version-age"), version,         STR("default"),
                                   STR("{}"),          like.eligible_ms };
        assert_ok(review_file(&txn, sandbox, "refuse", STR_NONE, &concern, &test_err));
    }
    assert_ok(log_commit(&txn, &test_err));
    return log_last_index(&txn) - count + 1;
}

static int64_t refuse(struct queue *queue, int first, int count, int64_t eligible_ms)
{
    return meet(queue, (struct concern){ OUTCOME_REFUSED, .name = STR("pad"), .eligible_ms = eligible_ms },
                first, count);
}

static int64_t count_pending(struct queue *queue)
{
    AUTO(store_return) struct loan loan = store_borrow(queue->store, &test_err);
    int64_t counts[REVIEW_PENDING_COUNT];
    assert_ok(review_items_count(loan.db, now_ms, counts, &test_err));
    return counts[REVIEW_OPEN] + counts[REVIEW_WAITING] + counts[REVIEW_AUDITED];
}

/* How many items a new sandbox adds by meeting so many new packages. */
static int64_t items_added(struct queue *queue, enum outcome outcome, int count)
{
    int64_t before = count_pending(queue);
    meet(queue, (struct concern){ outcome, .eligible_ms = TIME_NEVER }, queue->sandboxes * 10000, count);
    return count_pending(queue) - before;
}

/* Straight into the store, which is quicker than filing them. */
static void fill_to(struct queue *queue, int64_t size)
{
    int64_t first = count_pending(queue);
    AUTO(store_return) struct loan loan = store_borrow(queue->store, &test_err);
    assert_ok(db_begin(loan.db, &test_err));
    for (int64_t id = 1000000 + first; id < 1000000 + size; id++) {
        struct review_item item = { id, STR("npm"), str_from(test_format("filler%d", (int)id)),
                                    .rule = STR("lookalike") };
        struct review_case row = { id, .state = REVIEW_OPEN, .eligible_ms = TIME_NEVER };
        assert_ok(review_items_put(loan.db, &item, &test_err) &&
                  review_cases_raise(loan.db, &row, &test_err) &&
                  review_items_sum_up(loan.db, id, REVIEW_AGED, &test_err));
    }
    assert_ok(db_commit(loan.db, &test_err));
}

static bool read_back(struct queue *queue, int64_t id, struct review *out)
{
    AUTO(store_return) struct loan loan = store_borrow(queue->store, &test_err);
    return review_read(loan.db, test_arena, id, now_ms, out, &test_err);
}

static struct review review_of(struct queue *queue, int64_t id)
{
    struct review review;
    assert_ok(read_back(queue, id, &review));
    return review;
}

TEST(an_item_waits_for_its_last_case_and_is_forgotten_when_long_idle)
{
    AUTO(queue_close) struct queue queue = queue_open();
    int64_t id = refuse(&queue, 0, 1, NOON + DAY_MS);
    refuse(&queue, 1, 1, NOON + 2 * DAY_MS);
    now_ms = NOON + 2 * DAY_MS - 1;
    struct review review = review_of(&queue, id);
    assert_int_equal(review.item.state, REVIEW_WAITING);
    assert_int_equal(review.cases.items[1].state, REVIEW_AGED);
    now_ms++;
    assert_int_equal(review_of(&queue, id).item.state, REVIEW_AGED);

    now_ms = NOON + REVIEW_KEPT_MS;
    assert_ok(review_forget_idle(queue.store, test_arena, now_ms, &test_err) &&
              read_back(&queue, id, &review));
    assert_ok(review_forget_idle(queue.store, test_arena, ++now_ms, &test_err));
    assert_false(read_back(&queue, id, &review));
    assert_int_equal(test_err.kind, ERR_NOT_FOUND);
}

TEST(an_item_takes_only_so_many_cases_and_still_counts_those_that_it_has)
{
    AUTO(queue_close) struct queue queue = queue_open();
    int64_t id = refuse(&queue, 0, 100, TIME_NEVER);
    for (int first = 100; first < 600; first += 100)
        refuse(&queue, first, 100, TIME_NEVER);
    refuse(&queue, 0, 1, TIME_NEVER);
    struct review review = review_of(&queue, id);
    assert_int_equal(review.cases.count, 500);
    assert_int_equal(review.item.count, 501);
}

TEST(a_sandbox_has_its_share_and_a_full_queue_keeps_room_for_the_blocked)
{
    AUTO(queue_close) struct queue queue = queue_open();
    assert_int_equal(items_added(&queue, OUTCOME_REFUSED, 101), 100);
    assert_int_equal(items_added(&queue, OUTCOME_HELD, 101), 100);
    assert_int_equal(items_added(&queue, OUTCOME_AUDITED, 1001), 1000);
    fill_to(&queue, 4999);
    assert_int_equal(items_added(&queue, OUTCOME_HELD, 2), 1);
    assert_int_equal(items_added(&queue, OUTCOME_AUDITED, 2), 0);
    fill_to(&queue, 9999);
    assert_int_equal(items_added(&queue, OUTCOME_REFUSED, 2), 1);
    assert_int_equal(items_added(&queue, OUTCOME_REQUESTED, 2), 2);
}

TEST(a_revision_yields_to_a_later_refusal_and_to_a_decision)
{
    AUTO(queue_close) struct queue queue = queue_open();
    int64_t id = refuse(&queue, 0, 1, TIME_NEVER);
    struct review_case cleared = review_of(&queue, id).cases.items[0];
    cleared.state = REVIEW_CLEARED;
    refuse(&queue, 0, 1, TIME_NEVER);
    assert_ok(review_revise(queue.audit, test_arena, &cleared, &test_err));
    struct review review = review_of(&queue, id);
    assert_int_equal(review.item.state, REVIEW_OPEN);

    struct review_decision denial = { &review.item, REVIEW_DENIED, review.cases, .reason = STR("no") };
    cleared.count = review.cases.items[0].count;
    assert_ok(review_decide(queue.audit, &denial, &test_err) &&
              review_revise(queue.audit, test_arena, &cleared, &test_err));
    assert_int_equal(review_of(&queue, id).item.state, REVIEW_DENIED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(an_item_waits_for_its_last_case_and_is_forgotten_when_long_idle),
        UNIT_TEST(an_item_takes_only_so_many_cases_and_still_counts_those_that_it_has),
        UNIT_TEST(a_sandbox_has_its_share_and_a_full_queue_keeps_room_for_the_blocked),
        UNIT_TEST(a_revision_yields_to_a_later_refusal_and_to_a_decision),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
