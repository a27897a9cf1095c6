#include "pypi/layout.h"

#include "pypi/entry_points.h"
#include "support/unit.h"

static void assert_roles(enum role expected, const char *const members[])
{
    for (; *members; members++) {
        struct place place;
        assert_ok(layout_place(test_arena, str_from(*members), &place, &test_err));
        if (layout_role(&place) != expected)
            fail_msg("%s has role %d", *members, layout_role(&place));
    }
}

#define assert_role(expected, ...) assert_roles(expected, (const char *const[]){ __VA_ARGS__, NULL })

TEST(every_site_folder_has_its_pth_files_read)
{
    assert_role(
        ROLE_PTH, "a.pth", ".a.pth", "A.PTH", "a.pth. ", "a.pth::$DATA", "demo-1.data/purelib/a.pth",
        "other.data/platlib/a.pth", ".data/purelib/a.pth", "demo-1.data\\purelib\\a.pth",
        "demo-1.data/./purelib//a.pth", "x.data/data/a.pth",
        "x.data/data/lib/python3.13t/site-packages/a.pth", "x.data/data/lib64/python3.9/site-packages/a.pth",
        "x.data/data/Lib/Site-Packages/a.pth", "x.data/data/local/lib/python3.11/dist-packages/a.pth",
        "x.data/data/lib/python3/dist-packages/a.pth", "x.data/data/lib/pypy3.10/site-packages/a.pth",
        "x.data/data/site-packages/a.pth", "x.data/data/lib/python3.11/\u017fite-pac\u212aages./a.pth");
    assert_role(ROLE_START, "a.start", "demo-1.data/platlib/a.start",
                "x.data/data/lib/python3.15/site-packages/a.start");
}

TEST(some_modules_are_imported_at_every_start)
{
    assert_role(ROLE_STARTUP, "sitecustomize.py", "usercustomize.pyc", "SiteCustomize.pyw",
                "sitecustomize.so", "sitecustomize.cpython-313-x86_64-linux-gnu.so",
                "usercustomize.cp312-win_amd64.pyd", "sitecustomize/__init__.py", "sitecustomize/more/a.py",
                "__pycache__/sitecustomize.cpython-311.pyc", "_virtualenv.py", "apport_python_hook.py",
                "demo-1.data/purelib/sitecustomize.py", "demo-1.data/scripts/sitecustomize.py",
                "demo-1.data/headers/sitecustomize.py", "x.data/data/sitecustomize.py",
                "x.data/data/Lib/sitecustomize.py", "x.data/data/lib/python3/sitecustomize.py");
}

TEST(so_is_the_standard_library_and_what_says_where_it_is)
{
    assert_role(
        ROLE_STARTUP, "x.data/data/lib/python3.11/os.py", "x.data/data/lib/python3.11/lib-dynload/a.so",
        "x.data/data/Lib/encodings/__init__.py", "x.data/data/lib/python311.zip", "x.data/data/python311.zip",
        "x.data/data/lib/libpython3.11.so.1.0", "x.data/data/pyvenv.cfg", "x.data/data/bin/pyvenv.cfg",
        "demo-1.data/scripts/python._pth", "demo-1.data/scripts/pybuilddir.txt");
    assert_role(ROLE_INTERPRETER, "demo-1.data/scripts/python", "demo-1.data/scripts/python3.13t",
                "x.data/data/bin/python3", "x.data/data/local/bin/pypy3", "x.data/data/Scripts/Pythonw.exe",
                "x.data/data/python311.dll");
}

TEST(the_same_names_elsewhere_mean_nothing)
{
    assert_role(ROLE_NONE, "demo/weights.pth", "demo/sitecustomize.py", "sitecustomize.txt",
                "my_sitecustomize.py", "a.pth/b.py", "demo-1.data/purelib/demo/a.pth",
                "demo-1.data/scripts/a.pth", "demo.data/a.pth", "demo/lib/python3.11/site-packages/a.pth",
                "x.data/data/share/demo/a.pth", "x.data/data/share/bin/python",
                "x.data/data/lib/python3.11/site-packages/demo/a.py", "x.data/data/lib/demo.py",
                "x.data/data/lib/libdemo.so", "python", "demo-1.data/scripts/python-demo",
                "demo-1.data/scripts/python3-config", "pyvenv.cfg");
}

TEST(a_joined_path_stays_inside)
{
    static const char *const cases[][3] = {
        { "", "./a//b/", "a/b" }, { "a/b", "..\\c", "a/c" }, { "a", "../b", "b" },
        { "a", "../../b", "" },   { "", ".", "" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct str path;
        assert_ok(layout_join(test_arena, str_from(cases[i][0]), str_from(cases[i][1]), &path, &test_err));
        assert_str(path, cases[i][2]);
    }
}

TEST(a_command_may_not_leave_its_folder_or_replace_python)
{
    static const char *const cases[][2] = {
        { "[console_scripts]\npython = a:b", "replace" },
        { " [gui_scripts] \r\n  ./Python3.11=a:b", "replace" },
        { "[other]\fx = y\u2028[console_scripts]\rmy python = a:b", "replace" },
        { "[console_scripts]\npyvenv.cfg = a:b", "replace" },
        { "[console_scripts]\na/../../b = a:b", "outside" },
        { "[console_scripts]\n..\\b = a:b", "outside" },
        { "[console_scripts]\n/b = a:b", "outside" },
        { "[console_scripts]\nC:b = a:b", "outside" },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_fails(entry_points_check(test_arena, str_from(cases[i][0]), &test_err), ERR_INVALID,
                     cases[i][1]);
    assert_ok(entry_points_check(
        test_arena,
        STR("[console_scripts]\n# python = a:b\npip3.11 = python:main\npython-demo = a:b\n\n"
            "[extractors]\npython = a:b\n"),
        &test_err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(every_site_folder_has_its_pth_files_read),
        UNIT_TEST(some_modules_are_imported_at_every_start),
        UNIT_TEST(so_is_the_standard_library_and_what_says_where_it_is),
        UNIT_TEST(the_same_names_elsewhere_mean_nothing),
        UNIT_TEST(a_joined_path_stays_inside),
        UNIT_TEST(a_command_may_not_leave_its_folder_or_replace_python),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
