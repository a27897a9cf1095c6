#include "support/unit.h"

#include "base/encoding.h"

TEST(hex)
{
    static const char *const bad[] = { "", "00a", "00a9f", "00a9ff", "00g9", "00:9", "0x00", "00 9" };
    struct buf buf = BUF_ON_STACK(6);
    buf_add_hex(&buf, "\x00\xa9\xff", 3);
    assert_str(buf_text(&buf), "00a9ff");
    char bytes[2];
    assert_true(hex_decode(STR("0aF9"), bytes, sizeof bytes));
    assert_memory_equal(bytes, "\x0a\xf9", 2);
    for (size_t i = 0; i < COUNT(bad); i++)
        assert_false(hex_decode(str_from(bad[i]), bytes, sizeof bytes));
}

TEST(base64_both_ways)
{
    static const char *const cases[][2] = {
        { "", "" },        { "f", "Zg==" },        { "fo", "Zm8=" },
        { "foo", "Zm9v" }, { "foob", "Zm9vYg==" }, { "\xfb\xff\xbf", "+/+/" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct str plain = str_from(cases[i][0]), padded = str_from(cases[i][1]);
        struct buf buf = BUF_ON_STACK(8);
        buf_add_base64(&buf, plain.ptr, plain.len);
        assert_str(buf_text(&buf), padded.ptr);

        const struct str spellings[] = { padded, str_before(padded, '=') };
        for (size_t n = 0; n < COUNT(spellings); n++) {
            char bytes[8];
            size_t size;
            assert_true(base64_decode(spellings[n], bytes, plain.len, &size));
            assert_true(str_eq((struct str){ bytes, size }, plain));
            assert_false(plain.len && base64_decode(spellings[n], bytes, plain.len - 1, &size));
        }
    }
}

TEST(bad_base64)
{
    static const struct str cases[] = {
        STR_INIT("Z"),    STR_INIT("Zg="),      STR_INIT("Z==="), STR_INIT("===="),   STR_INIT("Zh=="),
        STR_INIT("Zm9="), STR_INIT("Zg==Zg=="), STR_INIT("-_-_"), STR_INIT("Zm9v\n"), STR_INIT("Zm9\0"),
    };
    char bytes[8];
    size_t size;
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_false(base64_decode(cases[i], bytes, sizeof bytes, &size));
}

TEST(percent_encoding)
{
    struct buf buf = BUF_ON_STACK(64);
    buf_add_percent(&buf, STR("@s/aZ9-._~ +%\0\xff"), "/");
    assert_str(buf_text(&buf), "%40s/aZ9-._~%20%2B%25%00%FF");
}

TEST(percent_decoding_happens_once)
{
    static const struct str cases[][2] = {
        { { 0 }, { 0 } },
        { STR_INIT("@s%2fp%2F"), STR_INIT("@s/p/") },
        { STR_INIT("%252f"), STR_INIT("%2f") },
        { STR_INIT("a+b%2B"), STR_INIT("a+b+") },
        { STR_INIT("a%00b"), STR_INIT("a\0b") },
    };
    static const char *const bad[] = { "%", "a%2", "%g0", "%%20", "%20%" };
    struct str text;
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_ok(percent_decode(test_arena, cases[i][0], &text, &test_err));
        assert_true(str_eq(text, cases[i][1]));
    }
    for (size_t i = 0; i < COUNT(bad); i++)
        assert_fails(percent_decode(test_arena, str_from(bad[i]), &text, &test_err), ERR_INVALID,
                     "hex digits");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(hex),
        UNIT_TEST(base64_both_ways),
        UNIT_TEST(bad_base64),
        UNIT_TEST(percent_encoding),
        UNIT_TEST(percent_decoding_happens_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
