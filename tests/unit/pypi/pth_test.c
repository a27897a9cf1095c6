#include "pypi/pth.h"

#include "base/buf.h"
#include "support/unit.h"

/* "1:code import a|3:path b" */
static struct str describe(struct str content)
{
    struct buf text = buf_start(test_arena, KIB), again = buf_start(test_arena, KIB);
    struct pth_line line;
    for (struct pth_lines lines = pth_lines_of(content); pth_next(&lines, &line);) {
        buf_add(&again, line.whole);
        if (line.kind != PTH_REMARK)
            buf_addf(&text, "%s%d:%s " STR_FMT, text.len ? "|" : "", (int)line.number,
                     line.kind == PTH_CODE ? "code" : "path", STR_ARG(line.text));
    }
    assert_true(str_eq(buf_text(&again), content));
    return buf_text(&text);
}

TEST(an_import_is_code_wherever_some_python_starts_a_line)
{
    static const char *const before[] = {
        "",          " ",
        "\t",        "\xef\xbb\xbf",
        "\xc2\xa0",  "\u3000",
        "\x1f",      "#\f",
        "#\v",       "#\x1c",
        "#\x1d",     "#\x1e",
        "#\xc2\x85", "#\u2028",
        "#\u2029",   "lib\f ",
        "#\x85",     "#\x81\x36\xa6\x35", /* NEL in Latin-1, and U+2028 in GB 18030 */
    };
    for (size_t i = 0; i < COUNT(before); i++) {
        assert_str(describe(str_from(test_format("%simport a", before[i]))), "1:code import a");
        assert_str(describe(str_from(test_format("\r%simport\ta\r\n", before[i]))), "2:code import\ta");
    }
}

TEST(paths_and_comments_are_not_code)
{
    static const char *const cases[][2] = {
        { "", "" },
        { "\xef\xbb\xbf# import a\r\n\r\n  # caf\u00e9 import a\n", "" },
        { "importlib\nimport\nImport a\nmy import a",
          "1:path importlib|2:path import|3:path Import a|4:path my import a" },
        { "a \r\nb\rc\n\nimport d\f;e\n", "1:path a|2:path b|3:path c|5:code import d\f;e" },
        { "#\fa", "1:path a" },
        { "caf\xe9\n# import a", "1:path caf\xe9" },
        { "\xff\n#\xc3\x85import a", "1:path \xff|2:code import a" }, /* one bad byte decides for all lines */
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_str(describe(str_from(cases[i][0])), cases[i][1]);
}

TEST(utf_16_is_no_plain_path)
{
    assert_contains(describe(STR("\xff\xfei\0m\0p\0o\0r\0t\0 \0a\0")), "1:code");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(an_import_is_code_wherever_some_python_starts_a_line),
        UNIT_TEST(paths_and_comments_are_not_code),
        UNIT_TEST(utf_16_is_no_plain_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
