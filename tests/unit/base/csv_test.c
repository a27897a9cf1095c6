#include "support/unit.h"

#include "base/csv.h"

static struct str text_row(const char *cell)
{
    struct buf csv = buf_start(test_arena, KIB);
    buf_add_csv_text_row(&csv, (struct str[]){ str_from(cell) }, 1);
    return buf_text(&csv);
}

TEST(what_a_spreadsheet_would_change_gets_an_apostrophe)
{
    static const char *const cases[] = { "=1+1", " +1",   "-x",      "@acme/ui",   "\uff1d1",  "1.10",
                                         "007",  "12e34", "50%",     "2026-01-02", "1/2",      "dec-1",
                                         "5 pm", "True",  "'quoted", "\u00a0=1",   "\u3000 @x" };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_str(text_row(cases[i]), test_format("\"'%s\"\r\n", cases[i]));
}

TEST(other_text_is_at_most_quoted_and_stays_on_its_line)
{
    static const char *const cases[][2] = {
        { "", "" },
        { "1.10.0", "1.10.0" },
        { "1.0rc1", "1.0rc1" },
        { "may", "may" },
        { "e2e", "e2e" },
        { "a,b", "\"a,b\"" },
        { "a;=b", "\"a;=b\"" },
        { "a\"b", "\"a\"\"b\"" },
        { "a\n=b", "a\\x0a=b" },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_str(text_row(cases[i][0]), test_format("%s\r\n", cases[i][1]));
}

TEST(a_row_with_numbers_guards_only_formulas)
{
    struct buf csv = buf_start(test_arena, KIB);
    buf_add_csv_row(&csv, (struct str[]){ STR("7"), STR("=7") }, 2);
    assert_str(buf_text(&csv), "7,\"'=7\"\r\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(what_a_spreadsheet_would_change_gets_an_apostrophe),
        UNIT_TEST(other_text_is_at_most_quoted_and_stays_on_its_line),
        UNIT_TEST(a_row_with_numbers_guards_only_formulas),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
