#include "model/spec.h"

#include "support/needs.h"
#include "support/rows.h"

static struct spec spec;

static bool parse(const char *text)
{
    return spec_parse(test_arena, str_from(text), &spec, &test_err);
}

static void assert_spec(const char *text, const struct dialect *dialect, const char *expected)
{
    struct buf need = BUF_ON_STACK(KIB);
    assert_ok(parse(text));
    buf_add_need(&need, &spec.need);
    assert_str(buf_text(&need), expected);
    assert_ptr_equal(spec.dialect, dialect);
    assert_false(spec.locked);
}

TEST(npm_specs_are_read_as_npm_install_does)
{
    static const char *const cases[][2] = {
        { "npm:express", "express" },
        { " NPM: JSONPath\r\n", "JSONPath" },
        { "npm:express@", "express" },
        { "npm:express@>=4 <6", "express >=4 <6" },
        { "npm:express@v5.1.0", "express 5.1.0 (exact)" },
        { "npm:@types/node", "@types/node" },
        { "npm:@types/node@next", "@types/node next" },
        { "npm:pad@npm:@acme/pad@^1", "@acme/pad ^1" },
        { "npm:pad@github:acme/pad", "url: pad github:acme/pad" },
        { "npm:https://files.example/pad.tgz", "url: https://files.example/pad.tgz" },
        { "npm:pad@file:../pad", "folder: pad file:../pad" },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_spec(cases[i][0], &dialect_npm, cases[i][1]);
}

TEST(python_specs_are_requirements)
{
    static const char *const cases[][2] = {
        { "PyPI:Flask_SQLAlchemy", "flask-sqlalchemy" },
        { "pypi:requests[Socks] >=2.32,<3", "requests[socks] >=2.32,<3" },
        { "pypi:requests==2.32.3", "requests ==2.32.3 (exact)" },
        { "pypi:requests[socks]@2.32.3", "requests[socks] ==2.32.3 (exact)" },
        { "pypi:tomli; python_version<'3.11'", "maybe tomli ; python_version < \"3.11\"" },
        { "pypi:pad @ https://files.example/pad.zip", "url: pad https://files.example/pad.zip" },
        { "pypi:pad@pad.zip", "url: pad pad.zip" },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_spec(cases[i][0], &dialect_pypi, cases[i][1]);
}

TEST(a_purl_names_a_package_or_a_release)
{
    assert_spec("pkg:npm/express", &dialect_npm, "express");
    assert_spec("PKG:NPM/%40types/node@22.1.0", &dialect_npm, "@types/node 22.1.0 (exact)");
    assert_spec("pkg:npm/@types/node", &dialect_npm, "@types/node");
    assert_spec("pkg:pypi/Zope.Interface", &dialect_pypi, "zope-interface");
    assert_spec("pkg:pypi/torch@2.1%2Bcpu?file_name=torch.whl", &dialect_pypi, "torch ==2.1+cpu (exact)");
    assert_spec("pkg:pypi/pytz@2004d", &dialect_pypi, "pytz ===2004d (exact)");
}

TEST(a_mistake_is_told_with_the_right_form)
{
    static const char *const cases[][2] = {
        { "", "write npm:NAME[@RANGE], pypi:REQUIREMENT or a purl" },
        { "express", "\"express\": it starts with no known ecosystem; write npm:NAME[@RANGE], pypi:" },
        { "cargo:serde", "no known ecosystem" },
        { "npm:", "write npm:NAME[@RANGE], as in" },
        { "npm:@types", "write npm:NAME[@RANGE], as in" },
        { "npm:two words", "write npm:NAME[@RANGE], as in" },
        { "npm:express==5", "write npm:NAME[@RANGE], as in" },
        { "npm:express@^^5", "no version, range or tag follows the name" },
        { "pypi:", "write pypi:REQUIREMENT" },
        { "pypi:requests=2", "write pypi:REQUIREMENT" },
        { "pypi:requests@latest", "no version follows" },
        { "pypi:requests@>=2", "no version follows" },
        { "pkg:npm", "write pkg:npm/NAME" },
        { "pkg:cargo/serde", "neither npm nor pypi" },
        { "pkg:npm/types/node", "write pkg:npm/NAME" },
        { "pkg:npm/pad@npm:other", "no version follows" },
        { "pkg:pypi/pad@1,>0", "no version follows" },
        { "pkg:pypi/pad%5Bx%5D", "write pkg:npm/NAME" },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_fails(parse(cases[i][0]), ERR_INVALID, cases[i][1]);
}

TEST(a_long_text_leaves_room_for_the_advice)
{
    assert_fails(parse(test_format("npm:%0*d", 1000, 0)), ERR_INVALID, "or npm:@types/node@latest");
    assert_fails(parse(test_format("npm:a@%0*d", (int)SPEC_TEXT_MAX, 0)), ERR_INVALID,
                 "longer than 4096 bytes");
}

TEST(npm_package_spec_vectors_on_the_registry)
{
    const json_t *row;
    for (struct rows rows = rows_of(vectors_json("semver/package-specs.json")); rows_next(&rows, &row);) {
        const json_t *alias = json_object_get(row, "alias"), *target = alias ? alias : row;
        bool on_registry = parse(test_format("npm:%s", test_cstr(vector_str(row, "arg")))) &&
                           spec.need.source == FROM_REGISTRY;
        if (json_object_get(row, "error"))
            continue; /* other clients take some of these */
        static const char *const types[] = { "version", "range", "tag" };
        bool expected =
            str_is_any(vector_str(target, "type"), types, COUNT(types)) && vector_str(target, "name").len > 0;
        assert_row(row, on_registry == expected);
        assert_row(row, !expected || str_eq(spec.need.name, vector_str(target, "name")));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(npm_specs_are_read_as_npm_install_does),
        UNIT_TEST(python_specs_are_requirements),
        UNIT_TEST(a_purl_names_a_package_or_a_release),
        UNIT_TEST(a_mistake_is_told_with_the_right_form),
        UNIT_TEST(a_long_text_leaves_room_for_the_advice),
        UNIT_TEST(npm_package_spec_vectors_on_the_registry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
