#include "support/stores.h"

#include "base/buf.h"
#include "store/phantom_rows.h"
#include "store/store.h"

#define LIMIT 2

#define OPEN_STORE(loan)                                       \
    AUTO(store_free) struct store *store = test_store("data"); \
    assert_ok(store);                                          \
    AUTO(store_return) struct loan loan = store_borrow(store, &test_err)

static const struct phantom_key here = { "npm", STR_INIT("here"), STR_INIT("pad") },
                                there = { "npm", STR_INIT("there"), STR_INIT("pad") };

static bool miss(struct db *db, const char *package, const char *sandbox, int64_t missed_ms)
{
    struct phantom_key key = { "npm", here.origin, str_from(package) };
    bool is_kept = false;
    assert_ok(phantom_rows_add_miss(db, &key, str_from(sandbox), missed_ms, LIMIT, &is_kept, &test_err));
    return is_kept;
}

static struct phantom_times find(struct db *db, const struct phantom_key *key)
{
    struct phantom_times times;
    assert_ok(phantom_rows_find(db, key, &times, &test_err));
    return times;
}

static bool import(struct db *db, int64_t missed_ms)
{
    bool is_news = false;
    assert_ok(phantom_rows_import(db, "npm", here.package, missed_ms, &is_news, &test_err));
    return is_news;
}

static struct str ranking(struct db *db)
{
    struct buf text = buf_start(test_arena, KIB);
    AUTO(rows_close) struct rows rows = phantom_rows_select_ranked(db);
    for (struct phantom_row row; phantom_rows_next(&rows, &row);)
        buf_addf(&text, STR_FMT " %d %d %d%s;", STR_ARG(row.package), (int)row.sandboxes,
                 (int)row.times.missed_ms, (int)row.times.appeared_ms, row.is_imported ? " imported" : "");
    assert_ok(rows_ok(&rows, &test_err));
    return buf_text(&text);
}

TEST(a_miss_holds_at_its_origin_and_an_import_at_all)
{
    OPEN_STORE(loan);
    assert_true(miss(loan.db, "pad", "a", 20) && miss(loan.db, "pad", "b", 30));
    assert_int_equal(find(loan.db, &here).missed_ms, 20);
    assert_int_equal(find(loan.db, &there).missed_ms, 0);

    assert_true(import(loan.db, 25));
    assert_false(import(loan.db, 25) || import(loan.db, 26));
    assert_int_equal(find(loan.db, &here).missed_ms, 20);
    assert_int_equal(find(loan.db, &there).missed_ms, 25);
    assert_int_equal(find(loan.db, &(struct phantom_key){ "pypi", here.origin, here.package }).missed_ms, 0);

    assert_ok(phantom_rows_set_appeared(loan.db, &there, 40, &test_err));
    assert_int_equal(find(loan.db, &there).appeared_ms, 40);
    assert_int_equal(find(loan.db, &here).appeared_ms, 0);
    assert_str(ranking(loan.db), "pad 2 20 40 imported;");
}

TEST(a_sandbox_adds_only_so_many_names)
{
    OPEN_STORE(loan);
    assert_true(miss(loan.db, "one", "a", 1) && miss(loan.db, "one", "a", 2) && miss(loan.db, "two", "a", 3));
    assert_false(miss(loan.db, "three", "a", 4));
    assert_true(miss(loan.db, "two", "a", 5) && miss(loan.db, "two", "b", 6));
    assert_str(ranking(loan.db), "two 2 3 0;one 1 1 0;");
}

TEST(a_forgotten_name_leaves_nothing_behind)
{
    OPEN_STORE(loan);
    bool was_known = false;
    assert_true(miss(loan.db, "pad", "a", 1) && import(loan.db, 2));
    assert_ok(phantom_rows_set_appeared(loan.db, &here, 3, &test_err));
    assert_ok(phantom_rows_forget(loan.db, "npm", here.package, &was_known, &test_err));
    assert_true(was_known);
    assert_ok(phantom_rows_set_appeared(loan.db, &here, 3, &test_err));
    assert_true(miss(loan.db, "pad", "b", 9));
    assert_str(ranking(loan.db), "pad 1 9 0;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_miss_holds_at_its_origin_and_an_import_at_all),
        UNIT_TEST(a_sandbox_adds_only_so_many_names),
        UNIT_TEST(a_forgotten_name_leaves_nothing_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
