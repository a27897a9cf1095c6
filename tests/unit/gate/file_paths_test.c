#include "support/unit.h"

#include "npm/npm.h"
#include "pypi/pypi.h"

static const char *reading_of(const struct ecosystem *ecosystem, const char *path)
{
    static const char *const parts[] = { "", " sidecar", " attestations" };
    struct file_path file;
    if (!ecosystem->read_path(test_arena, str_from(path), &file))
        return "no file";
    return test_format(STR_FMT " " STR_FMT "%s%s", STR_ARG(file.name), STR_ARG(file.file_name),
                       parts[file.part], file.is_guess ? "?" : "");
}

TEST(a_python_file_is_known_by_its_name)
{
    static const char *const cases[][2] = {
        { "/packages/ab/Zope.Interface-5.0-1-cp39-abi3-any.whl",
          "zope-interface Zope.Interface-5.0-1-cp39-abi3-any.whl" },
        { "/a-1.0+cpu-py3-none-any.whl.metadata", "a a-1.0+cpu-py3-none-any.whl sidecar" },
        { "/integrity/a/1.0/a-1.0.tar.gz/provenance", "a a-1.0.tar.gz attestations" },
        { "/f/python-dateutil-2.8.2.tar.gz", "python-dateutil python-dateutil-2.8.2.tar.gz" },
        { "/f/a-1.0-rc1.zip", "a a-1.0-rc1.zip" },
        { "/f/a-1-2.tar.gz", "a-1 a-1-2.tar.gz" },
        { "/a/a-1-2.tar.gz", "a a-1-2.tar.gz" },
        { "/f/a-1.0.tgz", "a a-1.0.tgz?" },
        { "/simple/a-1.0/", "no file" },
        { "/f/a.tar.gz", "no file" },
        { "/f/-1.0.tar.gz", "no file" },
        { "/f/a-1.0.exe", "no file" },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_string_equal(reading_of(&ecosystem_pypi, cases[i][0]), cases[i][1]);
}

TEST(a_tarball_is_known_by_its_folder_or_else_guessed)
{
    static const char *const cases[][2] = {
        { "/any/@s/a/-/a-1.0.0.tgz", "@s/a a-1.0.0.tgz" },
        { "/@s/a/-/@s/a-1.0.0.tgz", "@s/a a-1.0.0.tgz" },
        { "/download/@s/a/1.0.0/0123", "@s/a a-1.0.0.tgz" },
        { "/blobs/a-2-1.0.0-rc-1.0.0.tgz", "a-2 a-2-1.0.0-rc-1.0.0.tgz?" },
        { "/blobs/@s/a/a-1.0.0.tgz", "@s/a a-1.0.0.tgz?" },
        { "/blobs/0123.tgz", "no file" },
        { "/a/1.0.0", "no file" },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_string_equal(reading_of(&ecosystem_npm, cases[i][0]), cases[i][1]);
}

TEST(a_root_page_gives_its_valid_names)
{
    static const char *const pages[] = {
        "{\"projects\":[{\"name\":\"A_b\"},{\"name\":\"../x\"},7,{\"name\":\"c\"}]}",
        "<a href='/simple/A_b/'>A</a><a href='?page=2'>next</a><a>none</a><A HREF=c>c</A>",
    };
    for (size_t i = 0; i < COUNT(pages); i++) {
        str_list names = { 0 };
        assert_ok(pypi_read_root_page(test_arena, str_from(pages[i]), &names, &test_err));
        assert_int_equal(names.count, 2);
        assert_str(names.items[0], "a-b");
        assert_str(names.items[1], "c");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_python_file_is_known_by_its_name),
        UNIT_TEST(a_tarball_is_known_by_its_folder_or_else_guessed),
        UNIT_TEST(a_root_page_gives_its_valid_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
