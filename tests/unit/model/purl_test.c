#include "model/purl.h"

#include "support/rows.h"

static bool rebuild(struct str text, struct str *out)
{
    struct purl purl;
    return purl_parse(test_arena, text, &purl, &test_err) && purl_build(test_arena, &purl, out, &test_err);
}

TEST(the_short_cut_gives_canonical_text)
{
    static const struct {
        const char *type, *name, *version, *purl;
    } cases[] = {
        { "npm", "@s/p", "1.0.0", "pkg:npm/%40s/p@1.0.0" },
        { "npm", "JSONPath", "", "pkg:npm/JSONPath" },
        { "npm", "wow!", "1.0.0-a+b", "pkg:npm/wow%21@1.0.0-a%2Bb" },
        { "pypi", "zope-interface", "1!2+cpu", "pkg:pypi/zope-interface@1%212%2Bcpu" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct buf buf = BUF_ON_STACK(KIB);
        buf_add_purl(&buf, cases[i].type, str_from(cases[i].name), str_from(cases[i].version));
        assert_str(buf_text(&buf), cases[i].purl);
        struct str again = { 0 };
        assert_ok(rebuild(buf_text(&buf), &again));
        assert_str(again, cases[i].purl);
    }
}

TEST(parts_come_out_decoded)
{
    struct purl purl = { 0 };
    assert_ok(purl_parse(test_arena, STR("pkg:npm/%40s/p@1%2Bb?Key=a%26b#x/%79"), &purl, &test_err));
    assert_str(purl.type, "npm");
    assert_str(purl.namespace, "@s");
    assert_str(purl.name, "p");
    assert_str(purl.version, "1+b");
    assert_int_equal(purl.qualifier_count, 1);
    assert_str(purl.qualifiers[0].key, "key");
    assert_str(purl.qualifiers[0].value, "a&b");
    assert_str(purl.subpath, "x/y");
}

TEST(other_spellings_become_canonical)
{
    static const struct {
        const char *text, *canonical;
    } cases[] = {
        { "PKG://NPM/@s/p/", "pkg:npm/%40s/p" },
        { "pkg:npm/@s/p@1.0.0", "pkg:npm/%40s/p@1.0.0" },
        { "pkg:pypi/My_Lib@1.0RC1", "pkg:pypi/my-lib@1.0RC1" },
        { "pkg:generic/a//b/c@x/y", "pkg:generic/a/b/c@x%2Fy" },
        { "pkg:generic/a?z=1&empty=&B=x:y", "pkg:generic/a?b=x:y&z=1" },
        { "pkg:generic/a#/./b/../c//", "pkg:generic/a#b/c" },
        { "pkg:generic/caf\xc3\xa9%2520", "pkg:generic/caf%C3%A9%2520" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct str text = { 0 };
        assert_ok(rebuild(str_from(cases[i].text), &text));
        assert_str(text, cases[i].canonical);
    }
}

TEST(a_bad_purl_is_explained)
{
    static const struct {
        const char *text, *reason;
    } cases[] = {
        { "", "starts with" },
        { "npm:a", "starts with" },
        { "pkg:npm", "pkg:TYPE/NAME" },
        { "pkg:9x/a", "type is a letter" },
        { "pkg:npm/@1", "no name" },
        { "pkg:npm/s/@1", "no name" },
        { "pkg:npm/a%2", "two hex digits" },
        { "pkg:npm/a%00", "control characters" },
        { "pkg:npm/a@%ff", "UTF-8" },
        { "pkg:npm/a%2Fb/c", "holds a slash" },
        { "pkg:npm/a?b", "key=value" },
        { "pkg:npm/a?1=b", "key is a letter" },
        { "pkg:npm/a?b=1&B=2", "twice" },
        { "pkg:pypi/a/b", "no namespace" },
    };
    struct purl purl;
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_fails(purl_parse(test_arena, str_from(cases[i].text), &purl, &test_err), ERR_INVALID,
                     cases[i].reason);
}

TEST(sizes_are_limited)
{
    struct purl purl;
    struct buf text = buf_start(test_arena, MIB);
    buf_adds(&text, "pkg:npm/a?");
    for (int i = 0; i < PURL_QUALIFIERS_MAX; i++)
        buf_addf(&text, "k%d=v&", i);
    assert_ok(purl_parse(test_arena, buf_text(&text), &purl, &test_err));
    buf_adds(&text, "last=v");
    assert_fails(purl_parse(test_arena, buf_text(&text), &purl, &test_err), ERR_TOO_BIG, "qualifiers");
    buf_addf(&text, "%0*d", (int)PURL_TEXT_MAX, 0);
    assert_fails(purl_parse(test_arena, buf_text(&text), &purl, &test_err), ERR_TOO_BIG, "longer than");
}

static struct purl purl_from_json(const json_t *parts)
{
    LIST(struct purl_qualifier) qualifiers = { 0 };
    json_t *object = json_object_get(parts, "qualifiers");
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at);
        struct purl_qualifier qualifier = { str_from(key), vector_str(object, key) };
        assert_ok(LIST_PUSH(test_arena, &qualifiers, qualifier, &test_err));
    }
    return (struct purl){
        .type = vector_str(parts, "type"),
        .namespace = vector_str(parts, "namespace"),
        .name = vector_str(parts, "name"),
        .version = vector_str(parts, "version"),
        .subpath = vector_str(parts, "subpath"),
        .qualifiers = qualifiers.items,
        .qualifier_count = qualifiers.count,
    };
}

static void assert_parse_vector(const json_t *row)
{
    struct purl purl;
    bool valid = purl_parse(test_arena, vector_str(row, "input"), &purl, &test_err);
    assert_row(row, valid != vector_bool(row, "expected_failure"));
    if (!valid)
        return;
    struct purl expected = purl_from_json(json_object_get(row, "expected_output"));
    assert_row(row, str_eq(purl.type, expected.type) && str_eq(purl.namespace, expected.namespace));
    assert_row(row, str_eq(purl.name, expected.name) && str_eq(purl.version, expected.version));
    assert_row(row, str_eq(purl.subpath, expected.subpath));
    assert_row(row, purl.qualifier_count == expected.qualifier_count);
    for (size_t i = 0; i < MIN(purl.qualifier_count, expected.qualifier_count); i++) {
        assert_row(row, str_eq(purl.qualifiers[i].key, expected.qualifiers[i].key));
        assert_row(row, str_eq(purl.qualifiers[i].value, expected.qualifiers[i].value));
    }
}

/* The input is either the parts, or a text to be made canonical. */
static void assert_text_vector(const json_t *row)
{
    const json_t *input = json_object_get(row, "input");
    struct purl parts = purl_from_json(input);
    struct str text = { 0 };
    bool valid = json_is_object(input) ? purl_build(test_arena, &parts, &text, &test_err)
                                       : rebuild(vector_str(row, "input"), &text);
    assert_row(row, valid != vector_bool(row, "expected_failure"));
    assert_row(row, str_eq(text, vector_str(row, "expected_output")));
}

TEST(specification_vectors)
{
    const json_t *row;
    static const char *const files[] = { "purl/specification-test.json", "purl/npm-test.json",
                                         "purl/pypi-test.json" };
    for (size_t i = 0; i < COUNT(files); i++) {
        for (struct rows rows = rows_of(json_object_get(vectors_json(files[i]), "tests"));
             rows_next(&rows, &row);) {
            if (str_is(vector_str(row, "test_type"), "parse"))
                assert_parse_vector(row);
            else
                assert_text_vector(row);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(the_short_cut_gives_canonical_text),
        UNIT_TEST(parts_come_out_decoded),
        UNIT_TEST(other_spellings_become_canonical),
        UNIT_TEST(a_bad_purl_is_explained),
        UNIT_TEST(sizes_are_limited),
        UNIT_TEST(specification_vectors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
