#include "support/unit.h"

#include "base/buf.h"

static struct str text;

TEST(an_empty_buffer_finishes_as_an_empty_string)
{
    struct buf buf = buf_start(test_arena, 0);
    buf_add(&buf, STR_NONE);
    assert_ok(buf_finish(&buf, &text, &test_err));
    assert_string_equal(text.ptr, "");
}

TEST(the_limit_is_exact_and_a_failure_sticks)
{
    struct buf buffers[] = { buf_start(test_arena, 4), BUF_ON_STACK(4) };
    for (struct buf *buf = buffers; buf < buffers + COUNT(buffers); buf++) {
        buf_adds(buf, "ab");
        struct buf spoiled = *buf;
        buf_adds(&spoiled, "cde");
        buf_addc(&spoiled, 'c');
        assert_str(buf_text(&spoiled), "ab");
        assert_null(buf_extend(&spoiled, 0));
        assert_fails(buf_finish(&spoiled, &text, &test_err), ERR_TOO_BIG, "4 bytes");

        buf_addf(buf, "%d", 12);
        assert_ok(buf_finish(buf, &text, &test_err));
        assert_string_equal(text.ptr, "ab12");
        assert_null(buf_extend(buf, SIZE_MAX));
    }
}

TEST(the_arenas_budget_is_a_limit_too)
{
    AUTO(arena_free) struct arena *arena = arena_new(KIB, &test_err);
    struct buf buf = buf_start(arena, SIZE_MAX);
    buf_addf(&buf, "%2000s", "");
    assert_fails(buf_finish(&buf, &text, &test_err), ERR_TOO_BIG, "limit");
}

TEST(formatted_text_of_any_length_is_whole)
{
    for (int width = 1; width < 600; width++) {
        struct buf buf = buf_start(test_arena, (size_t)width + 1);
        buf_addc(&buf, '<');
        buf_addf(&buf, "%*s", width, ">");
        assert_ok(buf_finish(&buf, &text, &test_err));
        assert_int_equal(strlen(text.ptr), width + 1);
        assert_true(str_starts(text, "<") && str_ends(text, ">"));
    }
}

TEST(integers)
{
    static const struct {
        int64_t value;
        const char *text;
    } cases[] = {
        { 0, "0" },
        { 10, "10" },
        { -1, "-1" },
        { INT64_MAX, "9223372036854775807" },
        { INT64_MIN, "-9223372036854775808" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct buf buf = BUF_ON_STACK(20);
        buf_add_int(&buf, cases[i].value);
        assert_str(buf_text(&buf), cases[i].text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(an_empty_buffer_finishes_as_an_empty_string),
        UNIT_TEST(the_limit_is_exact_and_a_failure_sticks),
        UNIT_TEST(the_arenas_budget_is_a_limit_too),
        UNIT_TEST(formatted_text_of_any_length_is_whole),
        UNIT_TEST(integers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
