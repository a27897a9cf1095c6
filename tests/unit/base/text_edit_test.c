#include "support/unit.h"

#include "base/text_edit.h"

#define ADDED 99

struct editing {
    struct str before;
    struct line_edit edit;
    struct str after;
};

TEST(one_edit_leaves_the_other_bytes_alone)
{
    static const struct editing cases[] = {
        { STR_INIT(""), { ADDED, STR_INIT("x") }, STR_INIT("x\n") },
        { STR_INIT("a"), { ADDED, STR_INIT("x") }, STR_INIT("a\nx\n") },
        { STR_INIT("a\n\n"), { ADDED, STR_INIT("x") }, STR_INIT("a\n\nx\n") },
        { STR_INIT("a\r\nb"), { 2, STR_INIT("x") }, STR_INIT("a\r\nx") },
        { STR_INIT("a\r\nb\nc\r"), { 2, STR_INIT("x") }, STR_INIT("a\r\nx\nc\r") },
        { STR_INIT("x\ny"), { .number = 2 }, STR_INIT("x\n") },
        { STR_INIT("\xef\xbb\xbfx\ny\n"), { .number = 1 }, STR_INIT("\xef\xbb\xbfy\n") },
        { STR_INIT("\xe9\n"), { ADDED, STR_INIT("\u00e8\u20ac") }, STR_INIT("\xe9\n\xe8\xe2\x82\xac\n") },
        { STR_INIT("\xff\xfe"), { ADDED, STR_INIT("\U0001f600") }, STR_INIT("\xff\xfe\x3d\xd8\x00\xde\n\0") },
        /* U+0A15 and U+0100 hold the bytes of a line feed between them. */
        { STR_INIT("\xff\xfe\x15\n\0\x01\n\0y\0"), { .number = 1 }, STR_INIT("\xff\xfey\0") },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct str edited;
        assert_ok(text_edit(test_arena, cases[i].before, &cases[i].edit, 1, KIB, &edited, &test_err));
        assert_int_equal(edited.len, cases[i].after.len);
        assert_memory_equal(edited.ptr, cases[i].after.ptr, edited.len);
    }
}

TEST(several_edits_count_the_lines_as_they_were)
{
    const struct line_edit edits[] = { { .number = 1 }, { 3, STR("x") }, { 4, STR("y") }, { 5, STR("z") } };
    struct str edited;
    assert_ok(text_edit(test_arena, STR("a\nb\nc"), edits, COUNT(edits), KIB, &edited, &test_err));
    assert_str(edited, "b\nx\ny\nz\n");
    assert_false(text_edit(test_arena, STR("a\nb\nc"), edits, COUNT(edits), 7, &edited, &test_err));
    assert_int_equal(test_err.kind, ERR_TOO_BIG);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(one_edit_leaves_the_other_bytes_alone),
        UNIT_TEST(several_edits_count_the_lines_as_they_were),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
