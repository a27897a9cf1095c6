#include "support/inventories.h"

#include "audit/bom.h"
#include "audit/render.h"
#include "audit/sbom_file.h"

#define HEX_16 "0123456789abcdef"
#define HEX_64 HEX_16 HEX_16 HEX_16 HEX_16
#define HOOKED "`v`:1,`code`:`" HEX_64 "`,`script_rules`:`" HEX_64 "`"

/* One of everything that a renderer can say. */
static struct feed *rich(void)
{
    struct feed *feed = feed_start();
    feed_file(
        feed,
        (struct fed_file){
            "npm", "@acme/ui", "1.0.0",
            quoted("`published`:`2025-01-01T00:00:00.000Z`,`license`:`(mit OR Apache-2.0)`,"
                   "`author`:{`name`:`Acme`,`email`:`ui@acme.example`},`repository`:`git.example/acme/old`,"
                   "`homepage`:`https://acme.example/"
                   "`,`dependencies`:[{`name`:`pad`,`spec`:`npm:tiny-pad@^1`,`kind`:`required`},"
                   "{`name`:`gone`,`spec`:`*`,`kind`:`peer`}]"),
            quoted("`provenance`:`verified`,`signature`:`verified`,`source`:`git.example/acme/"
                   "ui`,`workflow`:`w.yml`,"
                   "`commit`:`abc`,`flags`:[`install-script`],`would_refuse`:[`version-age`]"),
            quoted("{" HOOKED
                   ",`hooks`:[{`route`:`postinstall`,`path`:`package.json`,`text`:`echo \\`é\\`\\n`}],"
                   "`findings`:[{`rule`:`r`,`severity`:`high`,`path`:`a.js`,`line`:3}],"
                   "`bundled`:[{`name`:`inner`,`version`:`2.0.0`,`path`:`node_modules/"
                   "inner`},{`path`:`node_modules/x`}]}") });
    feed_file(
        feed,
        (struct fed_file){
            "npm", "tiny-pad", "1.0.0",
            quoted("`license`:`=Home "
                   "made`,`publisher`:{`name`:`acme`},`repository`:`git.example/acme/pad`,`dependencies`:[]"),
            .entry = quoted("`original_sha256`:`" HEX_64 "`,`sha512`:`" HEX_64 HEX_64 "`") });
    feed_file(feed, (struct fed_file){ "pypi", "tiny-pad", "1.10",
                                       .record = quoted("`license`:`MIT`,`dependencies`:[]") });
    feed_file(feed, (struct fed_file){ "pypi", "tiny-pad", "1.10", .record = quoted("`dependencies`:null") });
    return feed;
}

static struct str rendered(const struct feed *feed, enum sbom_format format, int64_t renderer)
{
    struct str text;
    assert_ok(sbom_render(test_arena, &feed->inventory, format, renderer, &text, &test_err));
    return text;
}

static const char *digest_of_text(struct str text)
{
    struct sha256 digest = sha256_of(text);
    return test_format("%s", sha256_hex(&digest).text);
}

/* Logs hold such digests. If this fails, add a renderer; never change a digest. */
TEST(a_renderer_gives_the_same_bytes_for_ever)
{
    static const struct {
        int64_t renderer;
        enum sbom_format format;
        const char *sha256;
    } cases[] = {
        { 1, SBOM_CYCLONEDX, "59fdda77b726b866cac60f241aa4af9362bba622d3f7dfb1632b1193b8a05490" },
        { 1, SBOM_SPDX, "d27fb730d78c93141abe6fbc8e35869cfa31fb1b3bfdc77951af9a704f9e609a" },
        { 2, SBOM_CYCLONEDX, "79fb303908e9e5539648d96e1abd3bf0c7e4fd506af27969b334e1b1817676c7" },
        { 2, SBOM_SPDX, "d27fb730d78c93141abe6fbc8e35869cfa31fb1b3bfdc77951af9a704f9e609a" },
        { 2, SBOM_CSV, "42a8ef8673d458229f2ce414c98466fccc76d0c3103de748fe6ea5ff6d8f53ea" },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_string_equal(digest_of_text(rendered(rich(), cases[i].format, cases[i].renderer)),
                            cases[i].sha256);
}

TEST(a_seal_holds_both_documents_to_their_digests)
{
    struct feed *feed = rich();
    const char *cyclonedx = digest_of_text(rendered(feed, SBOM_CYCLONEDX, 2)),
               *spdx = digest_of_text(rendered(feed, SBOM_SPDX, 2)),
               *first = digest_of_text(rendered(feed, SBOM_CYCLONEDX, 1));
    const struct {
        int renderer;
        const char *cyclonedx, *spdx, *error;
    } cases[] = {
        { 1, first, "", NULL },
        { 2, cyclonedx, spdx, NULL },
        { 2, first, spdx, "its SBOM is not the one" },
        { 2, cyclonedx, "", "its SPDX document is not the one" },
        { 3, cyclonedx, spdx, "a later Sandgate" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *entry = quoted(test_format("{`renderer`:%d,`sha256`:`%s`,`spdx_sha256`:`%s`}",
                                               cases[i].renderer, cases[i].cyclonedx, cases[i].spdx));
        assert_int_equal(sbom_check_sealed(&feed->inventory, str_from(entry), &test_err), !cases[i].error);
        if (cases[i].error)
            assert_contains(str_from(test_err.text), cases[i].error);
    }
}

TEST(an_inventory_takes_only_its_own_entries_in_order)
{
    static const char *const cases[][2] = {
        { "{`index`:9,`kind`:`hold`,`sandbox`:`job`,`seq`:3}", "entry 2 of sandbox job is missing" },
        { "{`index`:9,`kind`:`hold`,`sandbox`:`other`,`seq`:2}", "is not one of sandbox job" },
        { "{`index`:9,`kind`:`deliver`,`sandbox`:`job`,`seq`:2,`record`:`00`}", "no such record" },
        { "{`index`:9,`kind`:`deliver`,`sandbox`:`job`,`seq`:2}", "names no record" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct feed *feed = feed_start();
        const struct record_source records = { feed_get, &feed->records };
        assert_fails(inventory_add(&feed->inventory, str_from(quoted(cases[i][0])), &records, &test_err),
                     ERR_MISMATCH, cases[i][1]);
    }
}

TEST(both_formats_read_back_as_the_delivered_files)
{
    for (enum sbom_format format = SBOM_CYCLONEDX; format <= SBOM_SPDX; format++) {
        sbom_item_list items;
        assert_ok(sbom_file_parse(test_arena, "sbom", rendered(rich(), format, 2), &items, &test_err));
        assert_int_equal(items.count, 4);
        assert_str(items.items[0].name, "@acme/ui");
        assert_str(items.items[1].purl, "pkg:npm/tiny-pad@1.0.0");
        assert_str(items.items[1].file, "file-2");
        assert_str(items.items[1].sha256, digest_of_text(STR("2")));
        assert_str(items.items[1].original_sha256, HEX_64);
    }
}

static const char *with_hooks(size_t count)
{
    struct buf json = buf_start(test_arena, 4 * MIB);
    buf_adds(&json, quoted("{" HOOKED ",`hooks`:["));
    for (size_t i = 0; i < count; i++)
        buf_addf(&json, "%s{\"route\":\"install\",\"path\":\"%02000d\",\"text\":\"%01000d\"}", i ? "," : "",
                 0, 0);
    buf_adds(&json, "]}");
    return json.ptr;
}

TEST(bloated_packages_cannot_crowd_out_the_details_of_another)
{
    struct feed *feed = feed_start();
    const char *bloated = with_hooks(HOOKS_MAX);
    for (int i = 0; i < 9; i++)
        feed_file(feed, (struct fed_file){ "npm", test_format("a%d", i), "1.0.0", .inspection = bloated });
    feed_file(feed, (struct fed_file){
                        "npm", "z", "1.0.0",
                        .inspection = quoted("{" HOOKED ",`hooks`:[{`route`:`install`,`text`:`mine`}]}") });
    struct str text = rendered(feed, SBOM_CYCLONEDX, 2);
    assert_true(text.len < BOM_SHARED_DETAIL + MIB);
    assert_true(str_contains(text, "\"sandgate:omitted\"") &&
                str_contains(text, "install in the listing: mine"));
}

TEST(past_its_limit_an_inventory_drops_only_what_is_large)
{
    struct feed *feed = feed_start();
    feed->inventory.record_bytes = INVENTORY_RECORDS_MAX;
    feed_file(feed,
              (struct fed_file){
                  "npm", "large", "1.0.0",
                  quoted(test_format("`dependencies`:[{`name`:`a`,`spec`:`%05000d`}],`license`:`MIT`", 0)),
                  .inspection = with_hooks(2) });
    feed_file(feed, (struct fed_file){ "npm", "small", "1.0.0", quoted("`dependencies`:[]"),
                                       .inspection = with_hooks(1) });
    struct str sheet = rendered(feed, SBOM_CSV, 2), titles, large;
    assert_true(str_next(&sheet, '\n', &titles) && str_next(&sheet, '\n', &large));
    assert_contains(large, ",MIT,");
    assert_contains(large, "install-code; bundled; author; source; published; provenance; dependencies");
    assert_contains(sheet, ",complete,");
    assert_contains(sheet, "install in 000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_renderer_gives_the_same_bytes_for_ever),
        UNIT_TEST(a_seal_holds_both_documents_to_their_digests),
        UNIT_TEST(an_inventory_takes_only_its_own_entries_in_order),
        UNIT_TEST(both_formats_read_back_as_the_delivered_files),
        UNIT_TEST(bloated_packages_cannot_crowd_out_the_details_of_another),
        UNIT_TEST(past_its_limit_an_inventory_drops_only_what_is_large),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
