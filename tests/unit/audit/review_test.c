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

/* A new sandbox is refused these versions of one package. Gives the index of its first entry. */
static int64_t refuse(struct queue *queue, int first, int count, int64_t eligible_ms)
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
        struct concern concern = {
            OUTCOME_REFUSED, STR("npm"), STR("pad"), STR("version-age"), str_from(test_format("1.0.%d", i)),
            STR("default"),  STR("{}"),  eligible_ms
        };
        assert_ok(review_file(&txn, sandbox, "refuse", STR_NONE, &concern, &test_err));
    }
    assert_ok(log_commit(&txn, &test_err));
    return log_last_index(&txn) - count + 1;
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

TEST(a_revision_yields_to_a_later_refusal_and_to_a_decision)
{
    AUTO(queue_close) struct queue queue = queue_open();
    int64_t id = refuse(&queue, 0, 1, TIME_NEVER);
    struct review_case cleared = review_of(&queue, id).cases.items[0];
    cleared.state = REVIEW_CLEARED;
    refuse(&queue, 0, 1, TIME_NEVER);
    assert_ok(review_revise(queue.store, &cleared, now_ms, &test_err));
    struct review review = review_of(&queue, id);
    assert_int_equal(review.item.state, REVIEW_OPEN);

    struct review_decision denial = { &review.item, REVIEW_DENIED, review.cases, .reason = STR("no") };
    cleared.count = review.cases.items[0].count;
    assert_ok(review_decide(queue.audit, &denial, &test_err) &&
              review_revise(queue.store, &cleared, now_ms, &test_err));
    assert_int_equal(review_of(&queue, id).item.state, REVIEW_DENIED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(an_item_waits_for_its_last_case_and_is_forgotten_when_long_idle),
        UNIT_TEST(an_item_takes_only_so_many_cases_and_still_counts_those_that_it_has),
        UNIT_TEST(a_revision_yields_to_a_later_refusal_and_to_a_decision),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
