#include "advisory/import.h"
#include "base/clock.h"
#include "support/stores.h"

static bool proceed(void *context, const struct import_counts *counts, struct err *err)
{
    (void)context, (void)counts, (void)err;
    return true;
}

static void complain(void *context, const struct import_counts *counts, const char *problem)
{
    (void)context, (void)counts;
    fail_msg("%s", problem);
}

static struct store *open_store(void)
{
    struct store *store = test_store("data");
    assert_ok(store);
    return store;
}

static struct import *begin_with(struct store *store, struct str record)
{
    struct import *import =
        import_begin(store, &(struct import_observer){ proceed, complain, NULL }, &test_err);
    assert_ok(import && import_record(import, STR("record"), record, &test_err) &&
              import_prepare(import, DAY_MS, &test_err));
    return import;
}

static void load(struct store *store, struct str record)
{
    AUTO(import_free) struct import *import = begin_with(store, record);
    assert_ok(import_commit(import, &test_err));
}

/* "ID:SEVERITY ID:malware" */
static struct str affecting(struct store *store, const struct dialect *dialect, const char *name,
                            const char *version)
{
    advisory_list found = { 0 };
    assert_ok(mirror_find(test_arena, store, dialect, str_from(name), &found, &test_err));
    struct buf text = buf_start(test_arena, KIB);
    for (size_t i = 0; i < found.count; i++)
        if (advisory_affects(found.items[i], str_from(version)))
            buf_addf(&text, "%s%s:%s", text.len ? " " : "", found.items[i]->id.ptr,
                     found.items[i]->is_malware ? "malware" : severity_word(found.items[i]->severity));
    return buf_text(&text);
}

static const struct {
    const struct dialect *dialect;
    const char *name, *version, *expected;
} real_cases[] = {
    { &dialect_npm, "chalk", "5.6.1", "MAL-2025-46969:malware" },
    { &dialect_npm, "chalk", "5.6.2", "" },
    { &dialect_npm, "chalk", "", "" },
    { &dialect_npm, "@ctrl/tinycolor", "4.1.2", "MAL-2025-47141:malware" },
    { &dialect_npm, "@ctrl/tinycolor", "4.1.0", "" },
    { &dialect_npm, "babel-traverse", "", "GHSA-67hx-6x53-jw92:critical" },
    { &dialect_npm, "@babel/traverse", "8.0.0-alpha.3", "GHSA-67hx-6x53-jw92:critical" },
    { &dialect_npm, "@babel/traverse", "8.0.0-alpha.4", "" },
    { &dialect_npm, "lodash", "4.17.18", "GHSA-35jh-r3h4-6jhm:high GHSA-p6mc-m468-83gw:high" },
    { &dialect_npm, "braces", "2.3.0", "GHSA-cwfw-4gq5-mrqx:low" },
    { &dialect_npm, "request", "2.88.2", "GHSA-p8p7-x288-28g6:moderate" },
    { &dialect_npm, "fsevents", "1.2.10", "GHSA-8r6j-v8pm-fqw3:critical MAL-2023-462:malware" },
    { &dialect_pypi, "gradio", "4.36.1", "GHSA-9v2f-6vcg-3hgv:critical" },
    { &dialect_pypi, "urllib3", "1.26.17", "PYSEC-2023-212:moderate" },
    { &dialect_pypi, "urllib3", "1.26.18", "" },
    { &dialect_pypi, "pyyaml", "5.4b1", "PYSEC-2021-142:unrated" },
    { &dialect_pypi, "aiohttp", "3.8.0", "" },
    { &dialect_pypi, "jquery", "3.0.0rc1", "" },
};

TEST(real_records_cover_the_right_releases)
{
    struct str index = vectors_text("osv/index.tsv"), line;
    AUTO(store_free) struct store *store = open_store();
    while (str_next(&index, '\n', &line))
        if (str_ends(line = str_before(line, '\t'), ".json"))
            load(store, vectors_text(test_format("osv/%s", test_cstr(line))));
    for (size_t i = 0; i < COUNT(real_cases); i++)
        assert_str(affecting(store, real_cases[i].dialect, real_cases[i].name, real_cases[i].version),
                   real_cases[i].expected);
}

#define RECORD(id, members)                                                                               \
    STR("{\"id\":\"" id "\",\"modified\":\"1970-01-02T00:00:00Z\"," members "\"affected\":[{\"package\":" \
        "{\"ecosystem\":\"npm\",\"name\":\"pad\"},\"versions\":[\"1.0.0\"]}]}")

TEST(malware_is_told_by_its_id_its_weakness_or_an_alias)
{
    AUTO(store_free) struct store *store = open_store();
    load(store, RECORD("A-1", "\"database_specific\":{\"cwe_ids\":[\"CWE-506\"]},"));
    load(store, RECORD("A-2", "\"aliases\":[\"MAL-7\"],"));
    load(store, RECORD("A-3", "\"related\":[\"MAL-7\"],\"database_specific\":{\"severity\":\"Medium\"},"));
    assert_str(affecting(store, &dialect_npm, "pad", "1.0.0"), "A-1:malware A-2:malware A-3:moderate");
}

TEST(an_import_shows_only_at_its_commit_and_leaves_the_log_unlocked)
{
    AUTO(store_free) struct store *store = open_store();
    AUTO(import_free) struct import *import = begin_with(store, RECORD("MAL-1", ""));
    AUTO(store_return) struct loan loan = store_borrow(store, &test_err);
    assert_ok(loan.db && db_begin(loan.db, &test_err));
    assert_str(affecting(store, &dialect_npm, "pad", "1.0.0"), "");

    int64_t generation = store_counters(store)->cache_generation;
    assert_ok(import_commit(import, &test_err));
    assert_str(affecting(store, &dialect_npm, "pad", "1.0.0"), "MAL-1:malware");
    assert_true(store_counters(store)->cache_generation > generation);

    struct buf text = BUF_ON_STACK(KIB);
    assert_ok(mirror_describe(store, DAY_MS + 3 * HOUR_MS, &text, &test_err));
    assert_str(buf_text(&text), "npm: 1 record, 3h old; pypi: none");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(real_records_cover_the_right_releases),
        UNIT_TEST(malware_is_told_by_its_id_its_weakness_or_an_alias),
        UNIT_TEST(an_import_shows_only_at_its_commit_and_leaves_the_log_unlocked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
