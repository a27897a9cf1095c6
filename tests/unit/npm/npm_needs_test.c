#include "npm/needs.h"

#include "base/buf.h"
#include "support/unit.h"

/* Single quotes stand for double ones. */
static void assert_needs(const char *manifest, const char *expected)
{
    static const char *const kinds[] = { "required", "peer", "optional", "optional-peer", "bundled" };
    static const char *const sources[] = { "", " url", " folder", " nowhere" };
    struct buf json = BUF_ON_STACK(KIB), text = BUF_ON_STACK(KIB);
    for (; *manifest; manifest++)
        buf_addc(&json, (char)(*manifest == '\'' ? '"' : *manifest));
    struct needs needs = { 0 };
    assert_ok(npm_read_needs(test_arena, buf_text(&json), &needs, &test_err));
    for (size_t i = 0; i < needs.list.count; i++) {
        const struct need *need = &needs.list.items[i];
        buf_addf(&text, "%s%s " STR_FMT "@" STR_FMT "%s", i ? ", " : "", kinds[need->kind],
                 STR_ARG(need->name), STR_ARG(need->range), sources[need->source]);
    }
    assert_str(buf_text(&text), expected);
    assert_true(needs.complete);
}

TEST(each_group_has_its_kind)
{
    assert_needs("{}", "");
    assert_needs("{'dependencies': {'a': '^1', 'old': 'npm:b@1.0.0'}, 'devDependencies': {'c': '1'},"
                 " 'optionalDependencies': {'d': 'next'}, 'peerDependencies': {'e': '*', 'f': '2'},"
                 " 'peerDependenciesMeta': {'a': {'optional': true}, 'e': {}, 'f': {'optional': true}}}",
                 "optional d@next, required a@^1, required b@1.0.0, peer e@*, optional-peer f@2");
}

TEST(a_name_in_several_groups_counts_once)
{
    assert_needs("{'peerDependencies': {'a': '1', 'b': '1'}, 'dependencies': {'a': '2', 'b': '2'},"
                 " 'optionalDependencies': {'a': '3'}}",
                 "optional a@3, required b@2");
    assert_needs("{'dependencies': {'a': 'u/r'}, 'optionalDependencies': {'a': 'u/r'}}",
                 "optional a@u/r url");
}

TEST(a_url_cannot_hide_behind_another_group)
{
    assert_needs("{'dependencies': {'a': 'u/r'}, 'optionalDependencies': {'a': '1'}}",
                 "optional a@1, required a@u/r url");
}

TEST(bundles_come_in_several_spellings)
{
    static const char *const bundles[] = { "'bundleDependencies': ['a', 5, 'z']",
                                           "'bundledDependencies': ['a']", "'bundleDependencies': true",
                                           "'bundleDependencies': {'a': '1'}",
                                           "'bundleDependencies': ['a'], 'bundledDependencies': ['b']" };
    for (size_t i = 0; i < COUNT(bundles); i++)
        assert_needs(
            test_format("{%s, 'dependencies': {'a': '1'}, 'peerDependencies': {'b': '2'}}", bundles[i]),
            "bundled a@1, peer b@2");
    assert_needs("{'bundleDependencies': false, 'dependencies': {'a': '1'}}", "required a@1");
}

TEST(repeated_and_misshapen_members_read_as_a_listing_passes_them_on)
{
    assert_needs("{'dependencies': {'a': '1', 'b': {}, '\\u0061' : 'u\\/r', 'a': null}}",
                 "required a@u/r url");
    assert_needs("{'dependencies': {'a': '1'}, 'dependencies': {'b': '1'}, 'dependencies': []}",
                 "required b@1");
    assert_needs("{'dependencies': ['a@1'], 'optionalDependencies': 'b'}", "");
}

TEST(unreadable_text_does_not_pass_for_any_version)
{
    assert_needs("{'dependencies': {'a': 'u/r#\\ud800'}}", "required a@u/r#\\ud800 url");
    assert_needs(test_format("{'dependencies': {'u/r#%0300d': '1'}}", 0),
                 test_format("required u/r#%0300d@1 url", 0));
}

static struct str manifest_with(int count)
{
    struct buf json = buf_start(test_arena, MIB);
    buf_adds(&json, "{\"peerDependencies\": {\"peer\": \"1\"}, \"dependencies\": {");
    for (int i = 1; i < count; i++)
        buf_addf(&json, "%s\"p%d\": \"1\"", i > 1 ? "," : "", i);
    buf_adds(&json, "}}");
    return buf_text(&json);
}

TEST(the_count_is_limited)
{
    struct needs needs = { 0 };
    assert_ok(npm_read_needs(test_arena, manifest_with(NEEDS_MAX), &needs, &test_err));
    assert_int_equal(needs.list.count, NEEDS_MAX);
    assert_fails(npm_read_needs(test_arena, manifest_with(NEEDS_MAX + 1), &needs, &test_err), ERR_TOO_BIG,
                 "more than 10000 dependencies");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(each_group_has_its_kind),
        UNIT_TEST(a_name_in_several_groups_counts_once),
        UNIT_TEST(a_url_cannot_hide_behind_another_group),
        UNIT_TEST(bundles_come_in_several_spellings),
        UNIT_TEST(repeated_and_misshapen_members_read_as_a_listing_passes_them_on),
        UNIT_TEST(unreadable_text_does_not_pass_for_any_version),
        UNIT_TEST(the_count_is_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
