#include "model/dist_file.h"

#include "model/names.h"
#include "support/rows.h"

static const char *version_of(const struct dist_file *file)
{
    struct buf buf = BUF_ON_STACK(KIB);
    buf_add_pep440(&buf, &file->version);
    return test_cstr(buf_text(&buf));
}

TEST(a_wheel_name_is_cut_into_its_fields)
{
    struct dist_file file = { 0 };
    assert_ok(dist_file_parse(STR("My_Lib-1!2.0RC1+cpu-7b-py2.py3-none-any.whl"), &file, &test_err));
    assert_int_equal(file.kind, DIST_WHEEL);
    assert_str(file.name, "My_Lib");
    assert_str(file.version_text, "1!2.0RC1+cpu");
    assert_string_equal(version_of(&file), "1!2.0rc1+cpu");
    assert_str(file.build, "7b");
    assert_str(file.tags.python, "py2.py3");
    assert_str(file.tags.abi, "none");
    assert_str(file.tags.platform, "any");
}

TEST(a_bad_file_name_is_explained)
{
    static const struct {
        const char *name, *reason;
    } cases[] = {
        { "", "holds only" },
        { "../a-1.zip", "holds only" },
        { "a- 1.zip", "holds only" },
        { "a\xff-1.zip", "holds only" },
        { "a-1.tgz", "does not end in" },
        { "a.zip", "NAME-VERSION.tar.gz" },
        { "a+b-1.zip", "NAME-VERSION.tar.gz" },
        { "a-1-py3-none.whl", "a wheel is named" },
        { "a-1-b-py3-none-any.whl", "a wheel is named" },
        { "a-1-2-3-py3-none-any.whl", "a wheel is named" },
        { "a__b-1-py3-none-any.whl", "escaped project name" },
        { "a-1-py2..py3-none-any.whl", "malformed tag" },
        { "a-1_1-py3-none-any.whl", "no PEP 440 version" },
    };
    struct dist_file file;
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_fails(dist_file_parse(str_from(cases[i].name), &file, &test_err), ERR_INVALID,
                     cases[i].reason);
}

TEST(old_files_of_a_project_are_identified)
{
    static const struct {
        const char *name, *project, *version;
    } cases[] = {
        { "Zope.Interface-3.6.tar.gz", "zope-interface", "3.6" },
        { "my-lib-1.0-rc-1.zip", "my-lib", "1.0rc1" },
        { "my-lib-2-1.tgz", "my-lib", "2.post1" },
        { "my-lib-2-1.tar.bz2", "my-lib-2", "1" },
        { "a-1+x.tar.xz", "a", "1+x" },
        { "a-v1.tar", "a", "1" },
        { "my__lib-1.0-py3-none-any.whl", "my-lib", "1.0" },
        { "my.lib-1.0_2.dev1-py3-none-any.whl", "my-lib", "1.0.post2.dev1" },
        { "a-0.1-2.7.6-none-any.whl", "a", "0.1" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct dist_file file = { 0 };
        if (!dist_file_identify(str_from(cases[i].name), str_from(cases[i].project), &file))
            fail_msg("%s is refused", cases[i].name);
        assert_string_equal(version_of(&file), cases[i].version);
        assert_int_equal(file.kind, str_ends(str_from(cases[i].name), ".whl") ? DIST_WHEEL : DIST_SDIST);
    }
}

TEST(other_files_are_not_identified)
{
    static const char *const names[] = {
        "",
        "b-1.zip",
        "a-b-1.zip",
        "ab-1-py3-none-any.whl",
        "a-.zip",
        "a-2004d.tar.gz",
        "a-1-py2.7.egg",
        "a-1.win32.exe",
        "a-1.linux-x86_64.tar.gz",
        "a-1_1.zip",
        "a-1 .zip",
        "a-1-py3-none-a/b.whl",
        "a-1-py3--any.whl",
        "a-1-py3-none-any.whl.metadata",
    };
    struct dist_file file;
    for (size_t i = 0; i < COUNT(names); i++)
        if (dist_file_identify(str_from(names[i]), STR("a"), &file))
            fail_msg("%s is taken", names[i]);
}

TEST(length_is_limited)
{
    struct str longest = { 0 }, too_long = { 0 };
    assert_ok(arena_printf(test_arena, &longest, &test_err, "a-%0*d.zip", DIST_FILE_NAME_MAX - 6, 1));
    assert_ok(arena_printf(test_arena, &too_long, &test_err, "a-%0*d.zip", DIST_FILE_NAME_MAX - 5, 1));
    struct dist_file file;
    assert_true(dist_file_identify(longest, STR("a"), &file));
    assert_false(dist_file_identify(too_long, STR("a"), &file));
    assert_fails(dist_file_parse(too_long, &file, &test_err), ERR_TOO_BIG, "longer than 255");
}

static bool lists_tag(const json_t *tags, struct str python, struct str abi, struct str platform)
{
    struct buf tag = BUF_ON_STACK(DIST_FILE_NAME_MAX);
    buf_addf(&tag, STR_FMT "-" STR_FMT "-" STR_FMT, STR_ARG(python), STR_ARG(abi), STR_ARG(platform));
    for (size_t i = 0; i < json_array_size(tags); i++)
        if (str_is(buf_text(&tag), json_string_value(json_array_get(tags, i))))
            return true;
    return false;
}

static void assert_tags(const json_t *row, const struct dist_file *file)
{
    const json_t *tags = json_object_get(row, "tags");
    size_t count = 0;
    for (struct str pythons = file->tags.python, python; str_next(&pythons, '.', &python);)
        for (struct str abis = file->tags.abi, abi; str_next(&abis, '.', &abi);)
            for (struct str platforms = file->tags.platform, platform; str_next(&platforms, '.', &platform);
                 count++)
                assert_row(row, lists_tag(tags, python, abi, platform));
    assert_row(row, count == json_array_size(tags));
}

static void assert_name_and_build(const json_t *row, const struct dist_file *file)
{
    struct buf name = BUF_ON_STACK(DIST_FILE_NAME_MAX), build = BUF_ON_STACK(DIST_FILE_NAME_MAX);
    buf_add_pypi_name(&name, file->name);
    assert_row(row, str_eq(buf_text(&name), vector_str(row, "name")));
    const json_t *parts = json_object_get(row, "build");
    if (json_array_size(parts) > 0) {
        buf_add_int(&build, json_integer_value(json_array_get(parts, 0)));
        buf_adds(&build, json_string_value(json_array_get(parts, 1)));
    }
    assert_row(row, str_eq(buf_text(&build), file->build));
}

TEST(file_name_vectors)
{
    const json_t *row;
    for (struct rows rows = rows_of(vectors_json("pep440/filenames.json")); rows_next(&rows, &row);) {
        struct dist_file file;
        bool valid = dist_file_parse(vector_str(row, "filename"), &file, &test_err);
        assert_row(row, valid == vector_bool(row, "valid"));
        if (!valid)
            continue;
        assert_str(vector_str(row, "kind"), file.kind == DIST_WHEEL ? "wheel" : "sdist");
        assert_str(vector_str(row, "version"), version_of(&file));
        assert_name_and_build(row, &file);
        assert_tags(row, &file);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_wheel_name_is_cut_into_its_fields),
        UNIT_TEST(a_bad_file_name_is_explained),
        UNIT_TEST(old_files_of_a_project_are_identified),
        UNIT_TEST(other_files_are_not_identified),
        UNIT_TEST(length_is_limited),
        UNIT_TEST(file_name_vectors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
