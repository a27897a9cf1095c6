#include "support/stores.h"

#include "audit/exported.h"
#include "audit/log_export.h"
#include "audit/log_tiles.h"
#include "audit/log_txn.h"
#include "base/fs.h"
#include "store/tree_rows.h"

#include <sys/stat.h>
#include <unistd.h>

struct site {
    struct store *store;
    struct audit *audit;
    struct db *db; /* apart from the store's own */
    struct verifier key;
};

static void site_grow(struct site *site, uint64_t size, const char *kind)
{
    AUTO(log_end) struct log_txn txn = { 0 };
    assert_ok(log_begin(site->audit, &txn, &test_err));
    while (txn.tree.size < size)
        assert_ok(log_add(&txn, NULL, kind, STR_NONE, &test_err));
    assert_ok(log_commit(&txn, &test_err));
}

/* All share one key, so each is a fork of the others. */
static struct site site_open(const char *name, uint64_t size)
{
    struct site site;
    site.store = test_store(name);
    assert_ok(site.audit = audit_open(site.store, test_path("key"), &system_clock, &test_err));
    site.db = test_db(name);
    AUTO(signer_free) struct signer *signer = signer_open(test_path("key"), false, &test_err);
    site.key = *signer_verifier(signer);
    site_grow(&site, size, name);
    return site;
}

static void site_close_p(struct site *site)
{
    db_close(site->db);
    audit_free(site->audit);
    store_free(site->store);
}

static struct export_report report;

static bool export_from(struct site *site)
{
    return log_export(site->db, test_path("out"), false, &report, &test_err);
}

static bool verifies(struct site *site)
{
    struct checkpoint head;
    return exported_verify(test_path("out"), &(struct verification){ .keys = &site->key, .key_count = 1 },
                           &head, &test_err);
}

static const char *exported(const char *name)
{
    return test_format("%s/%s", test_path("out"), name);
}

static struct str exported_bytes(const char *name)
{
    struct str bytes = STR_NONE;
    assert_ok(fs_read(test_arena, exported(name), MIB, &bytes, &test_err));
    return bytes;
}

static void put(const char *name, struct str bytes)
{
    assert_ok(fs_replace(exported(name), bytes, 0666, &test_err));
}

static uint64_t stored_hashes(struct site *site)
{
    uint64_t count = 0;
    assert_ok(tree_rows_count(site->db, &count, &test_err));
    return count;
}

TEST(hashes_that_are_not_stored_are_worked_out_until_the_log_is_next_opened)
{
    AUTO(site_close) struct site site = site_open("data", 1030);
    struct str before, after;
    assert_int_equal(stored_hashes(&site), 4);
    assert_ok(log_read_path(site.db, test_arena, STR("tile/1/000.p/4"), &before, &test_err));
    assert_ok(db_run_script(site.db, "DELETE FROM tree_hashes WHERE idx <> 2", &test_err));
    assert_ok(log_read_path(site.db, test_arena, STR("tile/1/000.p/4"), &after, &test_err));
    assert_true(str_eq(before, after));

    AUTO(site_close) struct site again = site_open("data", 1030);
    struct verification trusted = { .keys = &site.key, .key_count = 1 };
    struct checkpoint head;
    assert_int_equal(stored_hashes(&site), 4);
    assert_ok(log_verify(site.store, &trusted, &head, &test_err));
    assert_ok(db_run_script(
        site.db, "UPDATE tree_hashes SET hash = (SELECT leaf FROM log WHERE idx = 0) WHERE idx = 1",
        &test_err));
    assert_fails(log_verify(site.store, &trusted, &head, &test_err), ERR_MISMATCH, "entries 256 to 511");
    assert_fails(export_from(&site), ERR_MISMATCH, "tile/1/000.p/4");
}

TEST(a_path_gives_any_tile_that_the_log_has_reached)
{
    static const char *const beyond[] = {
        "tile/0/001",
        "tile/0/001.p/45",
        "tile/entries/001.p/45",
        "tile/0/002.p/1",
        "tile/1/000.p/2",
        "tile/2/000.p/1",
        "tile/0/x072/x057/x594/x037/x927/936",
        "checkpoint/",
        "tile/0/1",
    };
    static const char *const reached[] = { "checkpoint", "tile/0/000.p/7", "tile/entries/000.p/7" };
    AUTO(site_close) struct site site = site_open("data", 7);
    assert_ok(export_from(&site));
    struct str bytes;
    for (size_t i = 0; i < COUNT(reached); i++) {
        assert_ok(log_read_path(site.db, test_arena, str_from(reached[i]), &bytes, &test_err));
        assert_true(str_eq(bytes, exported_bytes(reached[i])));
        site_grow(&site, 300, "later");
    }
    for (size_t i = 0; i < COUNT(beyond); i++)
        assert_fails(log_read_path(site.db, test_arena, str_from(beyond[i]), &bytes, &test_err),
                     ERR_NOT_FOUND, "");
}

TEST(a_later_export_writes_what_is_new_and_keeps_partial_tiles_until_they_are_full)
{
    static const struct {
        uint64_t size;
        int64_t written;
        const char *kept, *gone;
    } steps[] = {
        { 0, 0, "checkpoint", "tile" },
        { 255, 2, "tile/0/000.p/255", "tile/1" },
        { 256, 3, "tile/1/000.p/1", "tile/0/000.p" },
        { 257, 2, "tile/entries/001.p/1", "tile/entries/000.p" },
        { 257, 0, "tile/entries/000", ".next-checkpoint" },
        { 300, 2, "tile/0/001.p/1", "tile/0/001" },
        { 600, 5, "tile/1/000.p/1", "tile/0/001.p" },
    };
    AUTO(site_close) struct site site = site_open("data", 0);
    for (size_t i = 0; i < COUNT(steps); i++) {
        site_grow(&site, steps[i].size, "later");
        assert_ok(export_from(&site) && verifies(&site));
        assert_int_equal(report.tiles, steps[i].written);
        assert_true(fs_exists(exported(steps[i].kept)) && !fs_exists(exported(steps[i].gone)));
    }
}

TEST(a_reader_of_an_earlier_checkpoint_finds_its_tiles_in_the_full_ones)
{
    AUTO(site_close) struct site site = site_open("data", 100);
    assert_ok(export_from(&site));
    struct str earlier = exported_bytes("checkpoint");
    site_grow(&site, 300, "later");
    assert_ok(export_from(&site));
    put("checkpoint", earlier);
    assert_ok(verifies(&site));
}

TEST(an_export_that_fails_leaves_the_earlier_one_whole_and_is_finished_by_the_next)
{
    AUTO(site_close) struct site site = site_open("data", 100);
    assert_ok(export_from(&site));
    site_grow(&site, 600, "later");
    assert_ok(fs_make_dirs(exported("tile/0/001/obstacle"), 0777, &test_err));
    assert_fails(export_from(&site), ERR_SYSTEM, "tile/0/001");
    assert_ok(verifies(&site) && fs_remove_tree(exported("tile/0/001"), &test_err));
    put("tile/entries/001", STR("")); /* as after a power cut */
    assert_ok(export_from(&site) && verifies(&site));
    assert_int_equal(report.head.size, 600);
}

TEST(a_folder_of_a_fork_is_refused_even_if_its_export_never_finished)
{
    AUTO(site_close) struct site site = site_open("data", 10);
    AUTO(site_close) struct site fork = site_open("fork", 5);
    assert_ok(export_from(&site));
    assert_fails(export_from(&fork), ERR_MISMATCH, "the log ends after 5 entries");
    site_grow(&fork, 20, "fork");
    assert_fails(export_from(&fork), ERR_MISMATCH, "the first 10 entries are not");
    assert_int_equal(rename(exported("checkpoint"), exported(".next-checkpoint")), 0);
    assert_fails(export_from(&fork), ERR_MISMATCH, "the first 10 entries are not");
    assert_int_equal(unlink(exported(".next-checkpoint")), 0);
    assert_fails(export_from(&fork), ERR_MISMATCH, "no checkpoint");
    assert_false(fs_exists(exported("tile/0/000.p/20")));
}

TEST(any_damage_to_any_file_is_named)
{
    static const char *const names[] = {
        "checkpoint",     "tile/0/000",       "tile/0/001.p/4",       "tile/0/001.p/9",
        "tile/1/000.p/1", "tile/entries/000", "tile/entries/001.p/4", "tile/entries/001.p/9",
    };
    AUTO(site_close) struct site site = site_open("data", 260);
    assert_ok(export_from(&site));
    site_grow(&site, 265, "later");
    assert_ok(export_from(&site));
    for (size_t i = 0; i < COUNT(names); i++) {
        struct str good = exported_bytes(names[i]), flipped = exported_bytes(names[i]),
                   longer = exported_bytes(names[i]);
        ((char *)flipped.ptr)[30] ^= 1;
        longer.len++;
        const struct str damaged[] = { flipped, longer, str_head(good, good.len - 2), STR("") };
        for (size_t k = 0; k < COUNT(damaged); k++) {
            put(names[i], damaged[k]);
            assert_fails(verifies(&site), ERR_MISMATCH, names[i]);
        }
        assert_true(unlink(exported(names[i])) == 0 && mkfifo(exported(names[i]), 0666) == 0);
        assert_fails(verifies(&site), ERR_MISMATCH, "is not a file");
        put(names[i], good);
    }
    assert_int_equal(unlink(exported("tile/entries/000")), 0);
    assert_fails(verifies(&site), ERR_MISMATCH, "tile/entries/000 is missing");
    assert_ok(export_from(&site) && verifies(&site));
}

TEST(a_damaged_entry_is_not_exported)
{
    AUTO(site_close) struct site site = site_open("data", 10);
    assert_ok(db_run_script(site.db, "UPDATE log SET entry = entry || ' ' WHERE idx = 3", &test_err));
    assert_fails(export_from(&site), ERR_MISMATCH, "entry 3 was changed");
    assert_false(fs_exists(exported("checkpoint")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(hashes_that_are_not_stored_are_worked_out_until_the_log_is_next_opened),
        UNIT_TEST(a_path_gives_any_tile_that_the_log_has_reached),
        UNIT_TEST(a_later_export_writes_what_is_new_and_keeps_partial_tiles_until_they_are_full),
        UNIT_TEST(a_reader_of_an_earlier_checkpoint_finds_its_tiles_in_the_full_ones),
        UNIT_TEST(an_export_that_fails_leaves_the_earlier_one_whole_and_is_finished_by_the_next),
        UNIT_TEST(a_folder_of_a_fork_is_refused_even_if_its_export_never_finished),
        UNIT_TEST(any_damage_to_any_file_is_named),
        UNIT_TEST(a_damaged_entry_is_not_exported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
