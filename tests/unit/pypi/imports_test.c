#include "pypi/imports.h"

#include "base/buf.h"
#include "support/unit.h"

static struct str joined(const str_list *names)
{
    struct buf text = buf_start(test_arena, KIB);
    for (size_t i = 0; i < names->count; i++)
        buf_addf(&text, "%s" STR_FMT, i ? " " : "", STR_ARG(names->items[i]));
    return buf_text(&text);
}

static struct imports imports_of(const char *text)
{
    struct imports imports;
    assert_ok(imports_find(test_arena, str_from(text), &imports, &test_err));
    return imports;
}

TEST(modules_are_found_in_code_and_in_strings)
{
    static const char *const cases[][2] = {
        { "\xef\xbb\xbfimport a.b as c, d; import\te", "a.b d e" },
        { "import a, \\\r\n  b\nc", "a b" },
        { "from a import (b as c,  # why\n d,\n)\nfrom e import *", "a a.b a.d e" },
        { "from . import a\nfrom ..b import c", ". .a ..b ..b.c" },
        { "import os; exec('if x:\\nimport a\\n\\tfrom b import c')", "os a b b.c" },
        { "__import__('a.b'); importlib.import_module( \\\"c\\\"); __import__(name)", "a.b c" },
        { "raise a from b\nreimport c\nimportant d", "" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct imports imports = imports_of(cases[i][0]);
        assert_str(joined(&imports.modules), cases[i][1]);
    }
}

TEST(files_count_where_something_could_run_them)
{
    static const char *const cases[][2] = {
        { "exec(open('a/b.py').read())", "a/b.py" },
        { "p = join(here, 'a', \"b\", 'c.py')\nrunpy.run_path(p)", "c.py a/b/c.py" },
        { "exec((here / 'a' / 'b.py').read_text())", "b.py a/b.py" },
        { "os.system('sh ./make-it.sh README.txt')", "./make-it.sh" },
        { "from subprocess import run\nrun(['sh', 'a.sh'])", "a.sh sh/a.sh" },
        { "setup(scripts=['a.py'])", "" },
        { "# see a.sh\nfiles = [\n  'b.sh',\n]\n  # or c.sh\nsubprocess.run([\n  'd.sh',\n])", "d.sh" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct imports imports = imports_of(cases[i][0]);
        assert_str(joined(&imports.files), cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(modules_are_found_in_code_and_in_strings),
        UNIT_TEST(files_count_where_something_could_run_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
