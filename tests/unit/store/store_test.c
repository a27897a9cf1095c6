#include "support/stores.h"

#include "base/fs.h"
#include "store/documents.h"
#include "store/history.h"

#include <sys/stat.h>
#include <unistd.h>

TEST(a_database_from_a_later_release_is_left_alone)
{
    {
        AUTO(store_free) struct store *store = test_store("data");
        AUTO(store_return) struct loan loan = store_borrow(store, &test_err);
        assert_ok(db_set_version(loan.db, 999, &test_err));
    }
    assert_fails(store_open_at(test_path("data"), test_store_url("data"), STORE_CREATE, &test_err),
                 ERR_INVALID, "a later Sandgate");
}

static enum date_source sight(struct db *db, const char *file, int64_t now_ms)
{
    struct file_key key = { STR("origin"), STR("pad"), str_from(file) };
    struct digest none = { 0 };
    struct date date;
    assert_ok(history_add_sighting(db, &key, &none, now_ms, &test_err));
    assert_ok(history_get_sighting(db, &key, &none, &date, &test_err));
    return date.source;
}

TEST(only_the_first_baseline_reaches_back)
{
    AUTO(store_free) struct store *store = test_store("data");
    AUTO(store_return) struct loan loan = store_borrow(store, &test_err);
    assert_int_equal(sight(loan.db, "before", 10), DATE_FIRST_SEEN);
    assert_ok(history_set_baseline(loan.db, 20, 30, &test_err));
    assert_int_equal(sight(loan.db, "before", 25), DATE_BASELINE);
    assert_int_equal(sight(loan.db, "between", 30), DATE_FIRST_SEEN);
    assert_ok(history_set_baseline(loan.db, 40, 90, &test_err));
    assert_int_equal(sight(loan.db, "between", 45), DATE_FIRST_SEEN);
    assert_int_equal(sight(loan.db, "during", 45), DATE_BASELINE);
    assert_ok(history_set_baseline(loan.db, 50, 50, &test_err));
    assert_int_equal(sight(loan.db, "after", 55), DATE_FIRST_SEEN);
    assert_int_equal(sight(loan.db, "during", 55), DATE_BASELINE);
}

TEST(a_document_that_is_cut_anywhere_is_damaged)
{
    AUTO(store_free) struct store *store = test_store("data");
    AUTO(cache_free) struct cache *cache = cache_open(store, GIB, &test_err);
    struct sha256 name = { 0 };
    struct document stored = { .kind = DOCUMENT_DATES,
                               .etag = STR("\"1\""),
                               .checked_ms = 1234,
                               .body = STR("00000002") },
                    read;
    stored.sha256 = sha256_of(stored.body);
    assert_ok(document_store(cache, &name, &stored, &test_err));
    assert_ok(document_read(cache, test_arena, &name, &read, &test_err));
    assert_str(read.body, "00000002");
    assert_str(read.etag, "\"1\"");
    assert_int_equal(read.checked_ms, 1234);

    const char *path = test_path(test_format("data/cache/documents/00/%s", sha256_hex(&name).text));
    struct stat whole;
    assert_int_equal(stat(path, &whole), 0);
    for (off_t size = whole.st_size - 1; size >= 0; size--) {
        assert_int_equal(truncate(path, size), 0);
        assert_fails(document_read(cache, test_arena, &name, &read, &test_err), ERR_MISMATCH, "damaged");
    }
}

TEST(a_sweep_takes_only_the_drafts_that_nobody_holds)
{
    AUTO(store_free) struct store *store = test_store("data");
    AUTO(cache_free) struct cache *cache = cache_open(store, GIB, &test_err);
    AUTO(draft_discard) struct draft live = DRAFT_NONE;
    struct draft abandoned = DRAFT_NONE;
    struct cache_tally removed;
    assert_ok(cache_draft(cache, &live, &test_err) && cache_draft(cache, &abandoned, &test_err));
    fd_close_p(&abandoned.fd);
    assert_ok(cache_prune(cache, true, &removed, &test_err));
    assert_true(fs_exists(test_path(test_format("data/cache/tmp/%s", live.name))));
    assert_false(fs_exists(test_path(test_format("data/cache/tmp/%s", abandoned.name))));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_database_from_a_later_release_is_left_alone),
        UNIT_TEST(only_the_first_baseline_reaches_back),
        UNIT_TEST(a_document_that_is_cut_anywhere_is_damaged),
        UNIT_TEST(a_sweep_takes_only_the_drafts_that_nobody_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
