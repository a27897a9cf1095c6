#include "support/inventories.h"

#include "audit/sbom_diff.h"

#define HEX_32 "0123456789ABCDEF0123456789abcdef"
#define CYCLONEDX(components) "{`bomFormat`:`CycloneDX`,\n`components`:" components "}"

static sbom_item_list parsed(const char *text)
{
    sbom_item_list items;
    assert_ok(sbom_file_parse(test_arena, "sbom.json", str_from(quoted(text)), &items, &test_err));
    return items;
}

TEST(another_tools_document_gives_its_purls_and_hashes)
{
    sbom_item_list items = parsed("\xef\xbb\xbf" CYCLONEDX(
        "[{`name`:`no "
        "purl`,\r\n`components`:[{`purl`:`pkg:pypi/Tiny_Pad@1.0?file_name=a.whl#src`,`externalReferences`:"
        "[{`type`:`distribution`,`hashes`:[{`alg`:`SHA-256`,`content`:`" HEX_32 HEX_32
        "`}]}]}]},{`purl`:`pkg:deb/debian/git`}]"));
    assert_int_equal(items.count, 2);
    assert_str(items.items[0].purl, "pkg:pypi/tiny-pad@1.0");
    assert_str(items.items[0].file, "a.whl");
    assert_true(str_starts(items.items[0].sha256, "0123456789abcdef"));
    assert_str(items.items[1].type, "deb");
}

TEST(a_bad_document_is_refused_with_its_line)
{
    static const char *const cases[][2] = {
        { "", "sbom.json:1: this is not valid JSON" },
        { "{\n`bomFormat`:\n", "sbom.json:3: this is not valid JSON" },
        { "{`lockfileVersion`:3}", "sbom.json:1: this is neither CycloneDX nor SPDX" },
        { CYCLONEDX("{}"), "sbom.json:2: a list is expected" },
        { CYCLONEDX("[\n7]"), "sbom.json:3: a component is an object" },
        { CYCLONEDX("[{`purl`:`ms`}]"), "sbom.json:2: " },
        { CYCLONEDX("[{`hashes`:[{`alg`:`SHA-256`,`content`:`ab`}]}]"),
          "sbom.json:2: a sha256 hash is 64 hex digits" },
        { "{`spdxVersion`:`SPDX-2.3`,`packages`:[[]]}", "sbom.json:1: a package is an object" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        sbom_item_list items;
        assert_fails(
            sbom_file_parse(test_arena, "sbom.json", str_from(quoted(cases[i][0])), &items, &test_err),
            ERR_INVALID, cases[i][1]);
    }
}

/* "NAME@VERSION#HASH", with spaces between. */
static sbom_item_list listed(const char *text)
{
    sbom_item_list items = { 0 };
    for (struct str rest = str_from(text), word; str_next(&rest, ' ', &word);) {
        struct sbom_item item = { .type = STR("npm") };
        str_cut(word, '#', &word, &item.sha256);
        str_cut(word, '@', &item.name, &item.version);
        assert_ok(LIST_PUSH(test_arena, &items, item, &test_err));
    }
    return items;
}

TEST(differences_are_told_by_kind)
{
    static const char *const cases[][3] = {
        { "", "", "" },
        { "a@1#x b@1#y", "b@1#y a@1#x a@1#x", "" },
        { "a@1", "b@1", "-a 1 +b 1 " },
        { "a@1 a@9", "a@10 a@2 a@11", "~a 1 2 ~a 9 10 +a 11 " },
        { "a@1 a@2", "a@2", "-a 1 " },
        { "a@1#x", "a@1#y", "#a 1 1 " },
        { "a@1#x", "a@1#x a@1#y", "#a 1 1 " },
        { "a@1#x", "a@1", "" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        sbom_item_list from = listed(cases[i][0]), to = listed(cases[i][1]);
        difference_list found;
        assert_ok(sbom_compare(test_arena, &from, &to, &found, &test_err));
        struct buf text = buf_start(test_arena, KIB);
        for (size_t j = 0; j < found.count; j++) {
            const struct difference *each = &found.items[j];
            const struct sbom_item *first = each->from ? each->from : each->to;
            buf_addf(&text, "%c" STR_FMT " " STR_FMT " ", "+-~#"[each->kind], STR_ARG(first->name),
                     STR_ARG(first->version));
            if (each->from && each->to)
                buf_addf(&text, STR_FMT " ", STR_ARG(each->to->version));
        }
        assert_str(buf_text(&text), cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(another_tools_document_gives_its_purls_and_hashes),
        UNIT_TEST(a_bad_document_is_refused_with_its_line),
        UNIT_TEST(differences_are_told_by_kind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
