#include "support/stores.h"

#include "base/fs.h"
#include "store/log_rows.h"
#include "store/news.h"
#include "store/shared_files.h"

#define INSERT "INSERT INTO things VALUES (?1, ?2)"

static struct db *open_things(void)
{
    store_free(test_store("data"));
    struct db *db = test_db("data");
    assert_ok(db_run_script(db, "CREATE TABLE things (id INTEGER NOT NULL PRIMARY KEY, body TEXT NOT NULL)",
                            &test_err));
    return db;
}

static bool insert(struct db *db, int64_t id, struct str body)
{
    return db_run(db, INSERT, DB_ARGS(INT_ARG(id), TEXT_ARG(body)), &test_err);
}

static int64_t number_from(struct db *db, const char *sql)
{
    AUTO(rows_close) struct rows rows = db_query(db, sql, NULL);
    assert_ok(rows_first(&rows, &test_err));
    return rows_int(&rows, 0);
}

static int64_t count_things(struct db *db)
{
    return number_from(db, "SELECT COUNT(*) FROM things");
}

TEST(numbers_and_texts_come_back_as_they_went_in)
{
    AUTO(db_close) struct db *db = open_things();
    const int64_t ids[] = { INT64_MIN, -100000000, 0, INT64_MAX };
    const struct str bodies[] = { STR("a\0b"), STR("\xff\xc3"), STR_NONE, STR("\xf4\x8f\xb9\x81 \xc3\xa9") };
    for (size_t i = 0; i < COUNT(ids); i++)
        assert_ok(insert(db, ids[i], bodies[i]));
    AUTO(rows_close) struct rows rows = db_query(db, "SELECT id, body FROM things ORDER BY id", NULL);
    for (size_t i = 0; i < 2 * COUNT(ids); i++) {
        assert_true(i % 2 || rows_next(&rows));
        assert_int_equal(rows_int(&rows, 0), ids[i / 2]);
        assert_true(str_eq(rows_bytes(&rows, 1), bodies[i / 2]));
    }
    assert_int_equal(number_from(db, "SELECT SUM(id) FROM things WHERE id BETWEEN -100000000 AND 0"), ids[1]);
    assert_int_equal(number_from(db, "SELECT SUM(id) FROM things WHERE id >= 0"), INT64_MAX);
    assert_int_equal(number_from(db, "SELECT SUM(id) FROM things WHERE id = 1"), 0);
}

TEST(a_scan_gives_every_row_with_queries_between)
{
    AUTO(db_close) struct db *db = open_things();
    int64_t seen = 0, count = 1500;
    assert_ok(db_begin(db, &test_err));
    for (int64_t id = 0; id < count; id++)
        assert_ok(insert(db, id, STR("thing")));
    assert_ok(db_commit(db, &test_err));
    AUTO(rows_close) struct rows rows = db_scan(db, "SELECT id FROM things ORDER BY id", NULL);
    for (; rows_next(&rows); seen++) {
        assert_int_equal(rows_int(&rows, 0), seen);
        assert_true(seen % 400 || count_things(db) == count);
    }
    assert_ok(rows_ok(&rows, &test_err));
    assert_int_equal(seen, count);
}

TEST(a_snapshot_sees_no_later_commit)
{
    AUTO(db_close) struct db *db = open_things();
    AUTO(db_close) struct db *other = test_db("data");
    assert_ok(db_begin_snapshot(db, &test_err));
    assert_int_equal(count_things(db), 0);
    assert_ok(insert(other, 1, STR("late")));
    assert_int_equal(count_things(db), 0);
    db_rollback(db);
    assert_int_equal(count_things(db), 1);
}

TEST(a_write_that_was_sent_ahead_and_failed_fails_the_commit)
{
    AUTO(db_close) struct db *db = open_things();
    assert_ok(db_begin(db, &test_err) && insert(db, 1, STR("")) && insert(db, 1, STR("")) &&
              insert(db, 2, STR("")));
    assert_fails(db_commit(db, &test_err), ERR_SYSTEM, "duplicate key");
    assert_int_equal(count_things(db), 0);
}

TEST(a_transaction_does_not_go_on_in_a_new_connection)
{
    AUTO(db_close) struct db *db = open_things();
    assert_ok(db_begin(db, &test_err) && insert(db, 1, STR("")));
    assert_false(db_run_script(db, "SELECT pg_terminate_backend(pg_backend_pid())", &test_err));
    assert_false(insert(db, 2, STR("")));
    assert_false(db_commit(db, &test_err));
    assert_int_equal(count_things(db), 0);
}

/* Its failure at the scan's end would reach nobody. */
TEST(a_write_cannot_hide_in_a_scans_transaction)
{
    AUTO(db_close) struct db *db = open_things();
    AUTO(rows_close) struct rows rows = db_scan(db, "SELECT id FROM things", NULL);
    assert_fails(insert(db, 1, STR("")), ERR_SYSTEM, "read-only");
}

static struct db *connect_with(int64_t stall_ms)
{
    return db_connect(test_store_url("data"), (struct db_part){ "main", .stall_ms = stall_ms }, &test_err);
}

/* The holder sets the server no timer, as if it had stopped in the middle of a pipeline. */
TEST(a_writer_that_stalls_loses_the_lock_to_the_next)
{
    AUTO(db_close) struct db *frozen = open_things();
    AUTO(db_close) struct db *patient = connect_with(HOUR_MS);
    AUTO(db_close) struct db *next = connect_with(100);
    bool has_begun;
    assert_ok(db_begin(frozen, &test_err) && insert(frozen, 1, STR("")));
    assert_ok(db_begin_if_free(patient, &has_begun, &test_err));
    assert_false(has_begun);
    assert_int_equal(count_things(frozen), 1);

    assert_ok(db_begin(next, &test_err));
    db_rollback(next);
    assert_false(db_commit(frozen, &test_err));
    assert_ok(db_begin_if_free(patient, &has_begun, &test_err));
    assert_true(has_begun);
    assert_int_equal(count_things(patient), 0);
}

static bool is_silent_once_waited_for(void *context, bool is_waiting)
{
    return *(bool *)context |= is_waiting;
}

TEST(nothing_waits_for_a_server_that_is_known_to_be_silent)
{
    bool is_silent = false;
    struct db_part part = { "main", .sentry = { is_silent_once_waited_for, &is_silent } };
    AUTO(db_close) struct db *db = db_connect(test_postgres(), part, &test_err);
    assert_fails(db_run(db, "SELECT pg_sleep(20)", NULL, &test_err), ERR_SYSTEM, "does not answer");
    assert_fails(db_run(db, "SELECT 1", NULL, &test_err), ERR_SYSTEM, "does not answer");
    is_silent = false;
    assert_ok(db_run(db, "SELECT 1", NULL, &test_err));
}

TEST(a_sandboxs_entries_are_found_by_their_index_beside_a_few_large_sandboxes)
{
    AUTO(db_close) struct db *db = open_things();
    assert_ok(
        db_run_script(db,
                      "INSERT INTO log SELECT n, n % 2, n, 'deliver', '', '' FROM generate_series(1, 3000) n;"
                      "ANALYZE log",
                      &test_err));
    assert_ok(db_begin_snapshot(db, &test_err));
    const char *fetched = "SELECT pg_stat_get_xact_tuples_fetched('log_pkey'::regclass)";
    int64_t before = number_from(db, fetched);
    AUTO(rows_close) struct rows forward = log_rows_select(db, STR("small"), -1, 10);
    AUTO(rows_close) struct rows back = log_rows_select_back(db, STR("small"), INT64_MAX, 10);
    assert_ok(rows_ok(&forward, &test_err) && rows_ok(&back, &test_err));
    assert_in_range(number_from(db, fetched) - before, 0, 10);
}

static struct store *open_on_another_machine(void)
{
    struct store *store =
        store_open_at(test_path("other"), test_store_url("data"), STORE_EXISTING, &test_err);
    assert_ok(store);
    return store;
}

TEST(a_copy_that_a_command_could_not_write_is_fetched_by_the_gate_beside_it)
{
    AUTO(store_free) struct store *store = test_store("data");
    const char *path = test_path("data/names/npm.txt");
    assert_ok(fs_make_dirs(path, 0700, &test_err));
    assert_false(shared_files_put(store, path, STR("pad\n"), &test_err));
    assert_ok(fs_remove_tree(path, &test_err) && news_hear(store, 0, &test_err));
    assert_true(fs_exists(path));
}

TEST(a_copy_without_an_original_is_removed)
{
    store_free(test_store("data"));
    const char *path = test_path("other/trust/imported.json");
    assert_ok(fs_make_dirs(test_path("other/trust"), 0700, &test_err) &&
              fs_replace(path, STR("{}"), 0600, &test_err));
    store_free(open_on_another_machine());
    assert_false(fs_exists(path));
}

int main(void)
{
    const struct CMUnitTest either[] = {
        UNIT_TEST(numbers_and_texts_come_back_as_they_went_in),
        UNIT_TEST(a_scan_gives_every_row_with_queries_between),
        UNIT_TEST(a_snapshot_sees_no_later_commit),
    };
    const struct CMUnitTest postgres[] = {
        UNIT_TEST(a_write_that_was_sent_ahead_and_failed_fails_the_commit),
        UNIT_TEST(a_transaction_does_not_go_on_in_a_new_connection),
        UNIT_TEST(a_write_cannot_hide_in_a_scans_transaction),
        UNIT_TEST(a_writer_that_stalls_loses_the_lock_to_the_next),
        UNIT_TEST(nothing_waits_for_a_server_that_is_known_to_be_silent),
        UNIT_TEST(a_sandboxs_entries_are_found_by_their_index_beside_a_few_large_sandboxes),
        UNIT_TEST(a_copy_that_a_command_could_not_write_is_fetched_by_the_gate_beside_it),
        UNIT_TEST(a_copy_without_an_original_is_removed),
    };
    return cmocka_run_group_tests(either, NULL, NULL) +
           (test_postgres() ? cmocka_run_group_tests(postgres, NULL, NULL) : 0);
}
