#include "pypi/requirements_txt.h"

#include "pypi/project_formats.h"
#include "support/host.h"
#include "support/project_cases.h"

#define assert_lists(outcome, cases) assert_cases(requirements_txt_read, "requirements.txt", outcome, cases)

static bool read_from_disk(const char *text, struct project_file *out)
{
    struct project_source source = { host_file("top.txt", text), str_from(text), .on_disk = true };
    *out = (struct project_file){ 0 };
    return requirements_txt_read(test_arena, &source, out, &test_err);
}

TEST(lines_are_split_and_joined_as_pip_does)
{
    static const struct project_case cases[] = {
        { "Flask_SQLAlchemy\n\n\t requests[Socks]>=2,<3 # why\n# idna",
          "flask-sqlalchemy | requests[socks]>=2,<3" },
        { "a==1 \\\n  --hash=sha256:00 \\\n  --hash sha256:11\n  # via b\nb", "a==1 | b" },
        { "a ; os_name == 'a/b' --hash=sha256:00", "a ; os_name == \"a/b\"" },
        { "req\\\nuests\\", "requests" },
        { "\\a\\\n\nb\\\\\n\nc", "a | b | c" },
        { "# comment \\\na", "a" },
        { "# comment\fa\n#\xe2\x80\xa8"
          "b",
          "a | b" },
        { "a\xc2\xa0\n\xef\xbb\xbf"
          "b",
          "a | b" },
        { "a\nA\na==1", "a | a==1" },
        { "# -*- coding: latin-1 -*-\n# coding=UTF-8\na", "a" },
        { "backports.lzma", "backports-lzma" },
        { "a===1/2", "a===1/2" },
    };
    assert_lists(EXPECT_SPECS, cases);
}

TEST(urls_and_paths_are_kept_without_their_secrets)
{
    static const struct project_case cases[] = {
        { "a @ https://u:secret@registry.example/a.zip?token=secret",
          "url a https://registry.example/a.zip" },
        { "a @ https://u:se/cret@registry.example/a.zip", "url a https://registry.example/a.zip" },
        { "-e git+https://${TOKEN}@git.example/a@v1#egg=a", "url a git+https://git.example/a@v1#egg=a" },
        { "https://registry.example/a-1-py3-none-any.whl",
          "url a https://registry.example/a-1-py3-none-any.whl" },
        { "https://registry.example/a;b.zip ; os_name=='nt'",
          "url https://registry.example/a;b.zip ; os_name == \"nt\"" },
        { "a-1.0.tar.gz\n./my wheels/b.zip", "url a-1.0.tar.gz | url ./my wheels/b.zip" },
        { "${MIRROR}/a", "url ${MIRROR}/a" },
        { "a @ file://host.example/share", "url a file://host.example/share" },
        { "-e .[dev]\n--editable=lib\nlibs/b\n..\\c\nC:\\my code\\d",
          "folder . | folder lib | folder libs/b | folder ..\\c | folder C:\\my code\\d" },
        { "a @ file:///code/a", "folder a file:///code/a" },
    };
    assert_lists(EXPECT_SPECS, cases);
}

TEST(what_is_not_followed_gets_a_note)
{
    static const struct project_case cases[] = {
        { "a\n-i https://u:secret@registry.example/secret/simple",
          "requirements.txt:2: --index-url leads to https://registry.example, and" },
        { "--extra-index https://registry.example\na", "--extra-index-url leads to" },
        { "--index-url=${INDEX}\na", "leads to ${INDEX}," },
        { "-f'./my wheels'\na", "--find-links leads to ./my wheels," },
        { "--pre\na", "--pre changes which files" },
        { "-e .", "What the folder . depends on was not read" },
        { "# none yet", "No requirement is listed." },
    };
    assert_lists(EXPECT_NOTE, cases);
}

TEST(anything_else_is_an_error_with_its_line)
{
    static const struct project_case cases[] = {
        { "a \\\n  --hash=sha256:00\nb=1", "requirements.txt:3: " },
        { "a==${VERSION}", "requirements.txt:1: variables are not expanded" },
        { "--frobnicate", "\"--frobnicate\" is no option" },
        { "--no a", "\"--no\" is no option" },
        { "--pre a", "only options can follow an option" },
        { "-r", "--requirement needs a value" },
        { "a\n-r other.txt", "requirements.txt:2: another file is included here" },
        { "-c other.txt", "another file is included here" },
        { "-r https://registry.example/r.txt", "a URL is not followed" },
        { "a\n<<<<<<< HEAD\nb", "requirements.txt:2: a merge conflict" },
        { "a\n# coding: utf-7\n#+AAo-b", "requirements.txt:2: the encoding \"utf-7\" is not read" },
        { "# coding: latin-1\n# \xc3\x85"
          "b\na",
          "the encoding \"latin-1\" is not read" },
        { "<html><body>Sign in</body></html>", "requirements.txt:1: " },
        { "404: Not Found", "requirements.txt:1: " },
        { "Note: read this", "requirements.txt:1: " },
        { "See docs/install for more", "requirements.txt:1: " },
        { "and/or so on", "requirements.txt:1: " },
        { "...", "requirements.txt:1: " },
    };
    assert_lists(EXPECT_ERROR, cases);
    assert_case(requirements_txt_read, "README.txt", EXPECT_ERROR,
                (struct project_case){ "# A title", "README.txt:1: no requirement is listed" });
}

TEST(an_include_is_found_beside_its_file_and_a_cycle_ends)
{
    struct project_file file;
    host_file("sub dir/one.in", "b\n-r two.in\n");
    host_file("sub dir/two.in", "\xef\xbb\xbf"
                                "c\r\n-r ../top.txt\r\n-r one.in");
    assert_ok(read_from_disk("a\n-r 'sub dir/one.in'\nd", &file));
    assert_str(describe_specs(&file), "a | b | c | d");
}

TEST(a_fault_in_an_include_names_its_place)
{
    struct project_file file;
    host_file("bad.txt", "a\nb=1");
    assert_fails(read_from_disk("-r bad.txt", &file), ERR_INVALID, "bad.txt:2: ");
    assert_fails(read_from_disk("a\n-r absent.txt", &file), ERR_INVALID, "top.txt:2: ");
    assert_fails(read_from_disk("-r .", &file), ERR_INVALID, "is not a regular file");
    assert_fails(read_from_disk("-r ${HOME}/a.txt", &file), ERR_INVALID, "variables are not expanded");
}

TEST(includes_have_a_greatest_depth)
{
    struct project_file file;
    for (int i = 0; i < REQUIREMENTS_DEPTH_MAX; i++)
        host_file(test_format("%d.txt", i), test_format("-r %d.txt", i + 1));
    host_file(test_format("%d.txt", REQUIREMENTS_DEPTH_MAX), "a");
    assert_ok(read_from_disk("-r 1.txt", &file));
    assert_str(describe_specs(&file), "a");
    assert_fails(read_from_disk("-r 0.txt", &file), ERR_INVALID, "more than 16 deep");
}

TEST(constraints_narrow_and_require_nothing)
{
    struct project_file file;
    host_file("c.txt",
              "a==1.5\nb<3\nc<3\nd==9\ne @ https://registry.example/e.zip\nf<2 ; os_name=='nt'\nunused==1");
    assert_ok(read_from_disk("a>=1\n-c c.txt\nb>=2\nc==2\nd<2\ne\nf", &file));
    assert_str(describe_specs(&file),
               "a==1.5 | b>=2,<3 | c==2 | d<2,==9 | url e https://registry.example/e.zip | f");
    assert_true(file.specs.items[0].need.exact);
    assert_contains(describe_notes(&file), "c.txt:6: A constraint on f has a marker");
    assert_contains(describe_notes(&file), "c.txt:7: Constraints were applied to the requirements, but not");
}

TEST(specs_and_notes_have_limits)
{
    struct project_file file;
    struct buf text = buf_start(test_arena, MIB);
    for (int i = 0; i < 2 * INTAKE_NOTES_MAX; i++)
        buf_addf(&text, "./%d\n", i);
    assert_ok(read_text(requirements_txt_read, "r.txt", test_cstr(buf_text(&text)), &file));
    assert_int_equal(file.notes.count, INTAKE_NOTES_MAX + 1);
    assert_contains(file.notes.items[INTAKE_NOTES_MAX], "Further notes are left out.");

    file.specs.count = PROJECT_SPECS_MAX;
    struct project_source source = { .path = "r.txt", .text = STR("a") };
    assert_fails(requirements_txt_read(test_arena, &source, &file, &test_err), ERR_TOO_BIG,
                 "more than 100000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(lines_are_split_and_joined_as_pip_does),
        UNIT_TEST(urls_and_paths_are_kept_without_their_secrets),
        UNIT_TEST(what_is_not_followed_gets_a_note),
        UNIT_TEST(anything_else_is_an_error_with_its_line),
        UNIT_TEST(an_include_is_found_beside_its_file_and_a_cycle_ends),
        UNIT_TEST(a_fault_in_an_include_names_its_place),
        UNIT_TEST(includes_have_a_greatest_depth),
        UNIT_TEST(constraints_narrow_and_require_nothing),
        UNIT_TEST(specs_and_notes_have_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
