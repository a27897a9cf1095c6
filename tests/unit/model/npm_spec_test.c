#include "model/npm_spec.h"

#include "model/semver_range.h"
#include "support/rows.h"

static struct need need_of(const char *name, const char *spec)
{
    struct need need = { 0 };
    assert_ok(npm_need_parse(test_arena, str_from(name), str_from(spec), &need, &test_err));
    return need;
}

static void assert_source(const char *name, const char *spec, enum need_source source)
{
    struct need need = need_of(name, spec);
    if (need.source != source)
        fail_msg("%s@%s has source %d", name, spec, need.source);
    assert_str(need.name, name);
    assert_str(need.range, spec);
}

TEST(registry_needs_have_the_real_name_and_a_normal_version)
{
    static const struct {
        const char *spec, *name, *range;
        bool exact;
    } cases[] = {
        { "", "a", "", false },
        { " ^1.2 ", "a", "^1.2", false },
        { ">=1 junk", "a", ">=1 junk", false },
        { "next", "a", "next", false },
        { "=v1.02.3+build", "a", "1.2.3", true },
        { "1.2.3beta", "a", "1.2.3-beta", true },
        { "npm:b", "b", "", false },
        { "NPM:@s/b@~2", "@s/b", "~2", false },
        { "npm:b@v2.0.0", "b", "2.0.0", true },
        { "npm:^1.2", "a", "^1.2", false },
        { "npm:1.2.3", "a", "1.2.3", true },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct need need = need_of("a", cases[i].spec);
        assert_int_equal(need.source, FROM_REGISTRY);
        assert_str(need.name, cases[i].name);
        assert_str(need.range, cases[i].range);
        assert_int_equal(need.exact, cases[i].exact);
    }
    assert_str(need_of("odd name", "npm:b@1").name, "b");
}

TEST(whatever_some_client_fetches_from_elsewhere_is_a_url)
{
    static const char *const specs[] = {
        "user/repo",
        " user/repo",
        "user/repo#a::b",
        "user/repo/#main",
        "git@host:repo",
        "host:repo",
        "user@host/repo",
        "ssh://host/repo",
        "HTTPS://files.example/a",
        "a.TGZ",
        "file:../a.tar.gz",
        "file:a.tgz#hash",
        "patch:a@1#fix.patch",
        "exec:./make.js",
        "jsr:@s/a",
        "catalog:",
        "s3+x://bucket",
        "npm:b@user/repo",
        "npm:user/repo",
        "npm:b@npm:c",
        "npm:b@./c",
        "1.0.0 || https://files.example/a",
    };
    for (size_t i = 0; i < COUNT(specs); i++) {
        assert_source("a", specs[i], FROM_URL);
        assert_source("not a name", specs[i], FROM_URL);
        assert_source("", specs[i], FROM_URL);
        assert_false(npm_spec_is_plain(str_from(test_format("\"%s\"", specs[i]))));
    }
}

TEST(a_url_can_hide_in_the_name)
{
    static const char *const names[] = { "user/repo#", "a@https://files.example/a#", "@s/a@user/repo#" };
    for (size_t i = 0; i < COUNT(names); i++) {
        assert_source(names[i], "1.0.0", FROM_URL);
        assert_false(npm_name_is_plain(str_from(names[i])));
    }
    assert_false(npm_name_is_plain(STR_NONE));
    assert_true(npm_name_is_plain(STR("@s/a")));
}

TEST(folders_are_told_from_urls)
{
    static const char *const specs[] = { ".",           " ..",       "../a",      "/a",
                                         "~/a",         "a/b/c",     "..\\a",     "file:../a",
                                         "workspace:*", "link:../a", "portal:./a" };
    for (size_t i = 0; i < COUNT(specs); i++) {
        assert_source("a", specs[i], FROM_FOLDER);
        assert_false(npm_spec_is_plain(str_from(specs[i])));
    }
}

TEST(what_nobody_can_install_comes_from_nowhere)
{
    assert_source("a", "no such tag", FROM_NOWHERE);
    assert_source("a", "npm:", FROM_NOWHERE);
    assert_source("a", "npm:_b@1", FROM_NOWHERE);
    assert_source("@s/not a name", "1.0.0", FROM_NOWHERE);
    assert_source("", "1.0.0", FROM_NOWHERE);
}

TEST(a_range_too_long_to_read_is_still_from_the_registry)
{
    assert_source("a", test_format("1 ||%*s2", (int)SEMVER_RANGE_TEXT_MAX, ""), FROM_REGISTRY);
}

TEST(ordinary_specs_are_plain_and_escapes_are_not)
{
    static const char *const specs[] = { "\"\"", "\"^1.2.3\"", "\">=1 <2 || 3.x\"", "\"latest\"", "~1.2" };
    for (size_t i = 0; i < COUNT(specs); i++)
        assert_true(npm_spec_is_plain(str_from(specs[i])));
    assert_false(npm_spec_is_plain(STR("\"user\\u002frepo\"")));
}

static void assert_vector(const json_t *row, struct str name, struct str text, const struct npm_spec *spec)
{
    static const struct {
        const char *name;
        enum need_source source;
    } types[] = {
        [NPM_SPEC_VERSION] = { "version", FROM_REGISTRY },   [NPM_SPEC_RANGE] = { "range", FROM_REGISTRY },
        [NPM_SPEC_TAG] = { "tag", FROM_REGISTRY },           [NPM_SPEC_GIT] = { "git", FROM_URL },
        [NPM_SPEC_REMOTE] = { "remote", FROM_URL },          [NPM_SPEC_FILE] = { "file", FROM_URL },
        [NPM_SPEC_DIRECTORY] = { "directory", FROM_FOLDER },
    };
    const json_t *target = spec->is_alias ? json_object_get(row, "alias") : row;
    assert_row(row, str_eq(name, vector_str(row, "name")));
    assert_row(row, target && str_is(vector_str(target, "type"), types[spec->type].name));
    assert_row(row, str_eq(spec->name, vector_str(target, "name")));
    if (types[spec->type].source == FROM_REGISTRY)
        assert_row(row, str_eq(spec->text.len ? spec->text : STR("*"), vector_str(target, "fetch_spec")));
    assert_row(row, need_of(test_cstr(name), test_cstr(text)).source == types[spec->type].source);
}

TEST(package_spec_vectors)
{
    const json_t *row;
    for (struct rows rows = rows_of(vectors_json("semver/package-specs.json")); rows_next(&rows, &row);) {
        struct str name, text;
        struct npm_spec spec;
        npm_spec_split(vector_str(row, "arg"), &name, &text);
        bool valid = npm_spec_parse(test_arena, name, text, &spec, &test_err);
        assert_row(row, valid == !json_object_get(row, "error"));
        if (valid)
            assert_vector(row, name, text, &spec);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(registry_needs_have_the_real_name_and_a_normal_version),
        UNIT_TEST(whatever_some_client_fetches_from_elsewhere_is_a_url),
        UNIT_TEST(a_url_can_hide_in_the_name),
        UNIT_TEST(folders_are_told_from_urls),
        UNIT_TEST(what_nobody_can_install_comes_from_nowhere),
        UNIT_TEST(a_range_too_long_to_read_is_still_from_the_registry),
        UNIT_TEST(ordinary_specs_are_plain_and_escapes_are_not),
        UNIT_TEST(package_spec_vectors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
