#include "gate/project_files.h"

#include "support/host.h"
#include "support/project_cases.h"

#include <fcntl.h>
#include <unistd.h>

static bool parse(const char *name, struct str bytes, struct project_file *out)
{
    *out = (struct project_file){ 0 };
    return project_file_parse(test_arena, name, bytes, out, &test_err);
}

TEST(a_format_is_known_by_its_name_or_else_by_its_text)
{
    static const struct {
        const char *name, *text, *expected;
    } cases[] = {
        { "package.json", "{ \"dependencies\": { \"a\": \"^1\" } }", "a^1" },
        { "requirements-dev.txt", "# tools\na==1", "a==1" },
        { "dev.in", "--pre\na", "a" },
        { "C:\\code\\PyProject.toml", "[project]\ndependencies = ['a']", "a" },
        { "code/uv.lock", "version = 1\n[[package]]\nname = 'a'\nsource = { editable = 'a' }",
          "locked folder a a" },
        { "poetry.lock",
          "[[package]]\nname = 'a'\nversion = '1'\n[metadata]\nlock-version = '2.1'\ncontent-hash = ''",
          "locked a==1" },
        { "pylock.dev.toml",
          "lock-version = '1.0'\ncreated-by = 'x'\n[[packages]]\nname = 'a'\narchive.path = 'a.zip'",
          "locked url a a.zip" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct project_file file;
        assert_ok(parse(cases[i].name, str_from(cases[i].text), &file));
        assert_str(describe_specs(&file), cases[i].expected);
        assert_ok(parse("upload", str_from(cases[i].text), &file));
        assert_str(describe_specs(&file), cases[i].expected);
    }
}

TEST(what_powershell_saves_is_read)
{
    struct project_file file;
    assert_ok(parse("frozen", STR("\xff\xfei\0=\0=\0001\0\r\0\n\0j\0\r\0\n\0"), &file));
    assert_str(describe_specs(&file), "i==1 | j");
}

TEST(a_file_of_no_known_format_never_passes)
{
    static const char *const names[] = { "upload",  "README.txt",  "requirements.txt", "pyproject.toml",
                                         "uv.lock", "poetry.lock", "pylock.toml",      "package.json" };
    static const struct str texts[] = {
        STR_INIT("<!DOCTYPE html>\n<html></html>"),
        STR_INIT("<html><body>Sign in</body></html>"),
        STR_INIT("404: Not Found"),
        STR_INIT("# A title\n\nSee docs/install for more.\n"),
        STR_INIT("\177ELF\2\1\0\0/lib/ld.so"),
        STR_INIT("\0\0\0\0"),
        STR_INIT("[package]\nname = \"a\"\n[dependencies]\nb = \"1\""),
        STR_INIT("name: a\ndependencies:\n  - b"),
    };
    struct project_file file;
    for (size_t i = 0; i < COUNT(names); i++)
        for (size_t j = 0; j < COUNT(texts); j++)
            assert_fails(parse(names[i], texts[j], &file), ERR_INVALID, names[i]);
    assert_fails(parse("upload", texts[0], &file), ERR_INVALID,
                 "the format is unknown; the known formats are");
    assert_fails(parse("upload", STR(" \n"), &file), ERR_INVALID, "upload: it is empty");
}

TEST(only_a_file_on_disk_may_include_others)
{
    struct project_file file = { 0 };
    const char *other = host_file("other.txt", "a"), *top = host_file("top.txt", "-r other.txt");
    assert_ok(project_file_read(test_arena, top, &file, &test_err));
    assert_str(describe_specs(&file), "a");

    assert_fails(parse(top, STR("-r other.txt"), &file), ERR_INVALID, "only this one was given");
    assert_fails(parse("r.txt", str_from(test_format("-c %s", other)), &file), ERR_INVALID,
                 "only this one was given");
    assert_ok(parse(other, STR("b"), &file));
    assert_str(describe_specs(&file), "b");
    assert_ok(parse(test_path("pyproject.toml"),
                    STR("[project]\n[build-system]\nrequires = ['b']\n"
                        "[tool.setuptools.dynamic]\ndependencies.file = 'other.txt'"),
                    &file));
    assert_str(describe_specs(&file), "build b");
}

TEST(a_file_that_was_sent_includes_only_others_that_were)
{
    const char *on_disk = host_file("base.txt", "c");
    const struct str base = STR("a\n-r ./dev/../base.txt"), exact = STR("b");
    struct enclosures sent = { .by_path.arena = test_arena };
    assert_ok(enclosures_add(&sent, "link/../base.txt", &exact, &test_err));
    assert_ok(enclosures_add(&sent, "./base.txt", &base, &test_err));
    struct project_file file = { 0 };
    assert_ok(project_file_parse_among(
        test_arena, "dev/top.txt", STR("-r ..//base.txt\n-r ../link/../base.txt"), &sent, &file, &test_err));
    assert_str(describe_specs(&file), "a");
    assert_ok(
        project_file_parse_among(test_arena, "top.txt", STR("-r link/../base.txt"), &sent, &file, &test_err));
    assert_str(describe_specs(&file), "a | b");

    const char *const absent[] = { on_disk, "../base.txt", "/base.txt", "dev/base.txt", ".." };
    for (size_t i = 0; i < COUNT(absent); i++)
        assert_fails(project_file_parse_among(test_arena, "top.txt",
                                              str_from(test_format("-r %s", absent[i])), &sent, &file,
                                              &test_err),
                     ERR_INVALID, "was not sent");
}

TEST(files_add_up_and_a_failure_changes_nothing)
{
    struct project_file file;
    assert_ok(parse("a.txt", STR("a"), &file));
    assert_fails(project_file_parse(test_arena, "b.txt", STR("--pre\nb\nb=1"), &file, &test_err), ERR_INVALID,
                 "b.txt:3: ");
    assert_fails(project_file_read(test_arena, test_path("absent.txt"), &file, &test_err), ERR_NOT_FOUND,
                 "absent.txt");
    assert_fails(project_file_read(test_arena, test_path("."), &file, &test_err), ERR_INVALID,
                 test_path("."));

    assert_int_equal(close(STDIN_FILENO), 0);
    assert_int_equal(open(host_file("piped", "c==1"), O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    assert_ok(project_file_read(test_arena, "-", &file, &test_err));
    assert_str(describe_specs(&file), "a | c==1");
    assert_int_equal(file.notes.count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_format_is_known_by_its_name_or_else_by_its_text),
        UNIT_TEST(what_powershell_saves_is_read),
        UNIT_TEST(a_file_of_no_known_format_never_passes),
        UNIT_TEST(only_a_file_on_disk_may_include_others),
        UNIT_TEST(a_file_that_was_sent_includes_only_others_that_were),
        UNIT_TEST(files_add_up_and_a_failure_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
