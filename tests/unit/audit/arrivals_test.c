#include "support/stores.h"

#include "audit/alerts.h"
#include "audit/arrivals_check.h"
#include "audit/log_txn.h"
#include "audit/recall.h"
#include "audit/sandbox.h"
#include "store/records.h"

#define NEEDS(name) "{\"name\":\"" name "\",\"spec\":\"^1\"}"

struct bench {
    struct store *store;
    struct audit *audit;
};

static void bench_close_p(struct bench *bench)
{
    audit_free(bench->audit);
    store_free(bench->store);
}

static void create(struct bench *bench, const char *id)
{
    struct sandbox sandbox;
    struct str token;
    struct sandbox_spec spec = { .id = str_from(id), .details.ttl_ms = HOUR_MS };
    assert_ok(sandbox_create(bench->audit, test_arena, &spec, &sandbox, &token, &test_err));
}

/* Twice in one transaction. Its record serves as its inspection too. */
static void deliver(struct bench *bench, const char *id, const char *name, const char *record)
{
    AUTO(log_end) struct log_txn txn = { 0 };
    struct sha256 digest;
    struct buf fields = BUF_ON_STACK(KIB);
    assert_ok(log_begin(bench->audit, &txn, &test_err));
    assert_ok(records_put(txn.loan.db, str_from(record), &digest, &test_err));
    struct hex_text hex = sha256_hex(&digest);
    buf_addf(&fields,
             "\"package\":\"pkg:npm/%s@1.0.0\",\"sha256\":\"%s\",\"record\":\"%s\",\"inspection\":\"%s\"",
             name, hex.text, hex.text, hex.text);
    for (int i = 0; i < 2; i++)
        assert_ok(log_add(&txn, log_sandbox(&txn, str_from(id), &test_err), "deliver", buf_text(&fields),
                          &test_err));
    assert_ok(log_commit(&txn, &test_err));
}

/* In "one", b and c need each other and the leaf, and only c has a way to a root. "two" lacks that root. */
static struct bench bench_open(const char *name)
{
    struct bench bench;
    bench.store = test_store(name);
    assert_ok(bench.audit = audit_open(bench.store, test_path("key"), &system_clock, &test_err));
    const char *const ids[] = { "one", "two" };
    for (size_t i = 0; i < COUNT(ids); i++) {
        create(&bench, ids[i]);
        deliver(&bench, ids[i], "leaf", "{\"bundled\":[{\"path\":\"node_modules/@s/inner\"}]}");
        deliver(&bench, ids[i], "b", "{\"dependencies\":[" NEEDS("c") "," NEEDS("leaf") "]}");
        deliver(&bench, ids[i], "c", "{\"dependencies\":[" NEEDS("b") "," NEEDS("leaf") "]}");
    }
    deliver(&bench, "one", "root", "{\"dependencies\":[" NEEDS("c") "]}");
    return bench;
}

static bool proceed(void *context, int64_t left, struct err *err)
{
    (void)context, (void)left, (void)err;
    return true;
}

struct tracer {
    struct recall *recall;
    struct buf *text;
};

static bool describe(void *context, struct arena *arena, struct reception *reception, struct err *err)
{
    const struct tracer *tracer = context;
    struct buf *text = tracer->text;
    assert_ok(recall_read_entry(tracer->recall, arena, reception, err));
    assert_ok(recall_trace(tracer->recall, arena, reception, err));
    buf_addf(text, STR_FMT ":", STR_ARG(reception->sandbox.id));
    for (size_t i = 0; i < reception->path.count; i++)
        buf_addf(text, " " STR_FMT, STR_ARG(str_before(str_after_last(reception->path.items[i], '/'), '@')));
    buf_addc(text, ';');
    return true;
}

static const char *paths_to(struct bench *bench, const char *name)
{
    AUTO(recall_end) struct recall recall = { 0 };
    indexed_release_list releases = { 0 };
    struct buf text = buf_start(test_arena, KIB);
    struct tracer tracer = { &recall, &text };
    assert_ok(recall_begin(&recall, bench->store, test_arena, &(struct catch_up_observer){ proceed, NULL },
                           &test_err));
    assert_ok(recall_releases(&recall, test_arena, &dialect_npm, str_from(name), &releases, &test_err));
    for (size_t i = 0; i < releases.count; i++)
        assert_ok(recall_visit(&recall, &releases.items[i], describe, &tracer, &test_err));
    return arena_cstr(test_arena, buf_text(&text), &test_err);
}

/* The edit is rolled back. */
static bool passes_check_after(struct bench *bench, const char *edit)
{
    AUTO(store_return) struct loan loan = store_borrow(bench->store, &test_err);
    assert_ok(db_begin(loan.db, &test_err) && db_run_script(loan.db, edit, &test_err));
    AUTO(arena_free) struct arena *arena = arena_new(5 * MIB, &test_err);
    struct arrivals_check *check = arrivals_check_begin(loan.db, arena, &test_err);
    assert_ok(check);
    AUTO(rows_close) struct rows rows = log_rows_select(loan.db, STR_NONE, LOG_START, LOG_NO_LIMIT);
    for (struct log_row row; log_rows_next(&rows, &row);)
        assert_ok(arrivals_check_entry(check, &row, &test_err));
    return arrivals_check_end(check, &test_err);
}

TEST(a_path_leads_out_of_a_cycle_if_any_does)
{
    AUTO(bench_close) struct bench bench = bench_open("paths");
    assert_string_equal(paths_to(&bench, "leaf"), "one: root c b;two: c b;");
    assert_string_equal(paths_to(&bench, "@s/inner"), "one: root c b leaf;two: c b leaf;");
    assert_string_equal(paths_to(&bench, "root"), "one:;");
    assert_string_equal(paths_to(&bench, "roo"), "");
}

TEST(the_check_notices_any_edit_of_the_index)
{
    static const char *const edits[] = {
        "DELETE FROM arrivals WHERE sandbox = 'two' AND package = 'pkg:npm/b@1.0.0'",
        "DELETE FROM arrivals WHERE sandbox = '' AND idx = 1",
        "UPDATE arrivals SET idx = idx + 1 WHERE sandbox = 'one' AND idx = 1",
        "UPDATE arrivals SET sandbox = 'three' WHERE sandbox = 'two'",
        "UPDATE arrivals SET package = CAST(package AS BLOB) WHERE sandbox = 'two'",
        "UPDATE arrivals SET sandbox = CAST(sandbox AS BLOB) WHERE sandbox = 'two'",
        "INSERT INTO arrivals VALUES ('pkg:npm/x@1', 'two', 0, 0)",
        "INSERT INTO arrivals VALUES ('pkg:npm/x@1', 'two', 0, 99999)",
        "DELETE FROM mentions WHERE kind = 1",
        "UPDATE mentions SET kind = 7 WHERE kind = 1",
        "UPDATE mentions SET detail = '^2' WHERE target = 'pkg:npm/b'",
        "UPDATE arrivals_extent SET size = size + 1",
        "UPDATE arrivals_extent SET size = 3",
    };
    AUTO(bench_close) struct bench bench = bench_open("edits");
    assert_ok(passes_check_after(&bench, ""));
    for (size_t i = 0; i < COUNT(edits); i++)
        if (passes_check_after(&bench, edits[i]))
            fail_msg("unnoticed: %s", edits[i]);
}

static void empty_index(struct bench *bench)
{
    AUTO(store_return) struct loan loan = store_borrow(bench->store, &test_err);
    assert_ok(db_run_script(
        loan.db, "DELETE FROM arrivals; DELETE FROM mentions; DELETE FROM arrivals_extent", &test_err));
}

TEST(an_index_that_is_behind_catches_up_before_it_answers)
{
    AUTO(bench_close) struct bench bench = bench_open("behind");
    empty_index(&bench);
    deliver(&bench, "two", "root", "{\"dependencies\":[" NEEDS("c") "]}");
    assert_ok(passes_check_after(&bench, ""));
    assert_string_equal(paths_to(&bench, "leaf"), "one: root c b;two: root c b;");
    assert_ok(passes_check_after(&bench, ""));
}

TEST(an_alert_counts_all_sandboxes_though_not_all_fit_and_comes_once)
{
    AUTO(bench_close) struct bench bench = bench_open("alerts");
    for (int i = 0; i < 40; i++) {
        struct buf id = BUF_ON_STACK(SANDBOX_ID_MAX);
        buf_addf(&id, "%0120d", i);
        create(&bench, id.ptr);
        deliver(&bench, id.ptr, "leaf", "{}");
    }
    struct indexed_release leaf;
    alert_list alerts = { 0 };
    assert_ok(release_of_key(test_arena, STR("pkg:npm/leaf@1.0.0"), &leaf, &test_err));
    for (int process = 0; process < 2; process++) {
        struct alert_memory memory = { .latest.arena = test_arena };
        assert_ok(alerts_raise(bench.audit, &memory, STR("MAL-1"), &leaf, &test_err));
    }
    assert_ok(alerts_since(bench.store, test_arena, 0, &alerts, &test_err));
    assert_int_equal(alerts.count, 1);
    assert_int_equal(alerts.items[0].count, 42);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_path_leads_out_of_a_cycle_if_any_does),
        UNIT_TEST(the_check_notices_any_edit_of_the_index),
        UNIT_TEST(an_index_that_is_behind_catches_up_before_it_answers),
        UNIT_TEST(an_alert_counts_all_sandboxes_though_not_all_fit_and_comes_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
