#include "support/unit.h"

#include "base/text.h"
#include "store/pg_dialect.h"

TEST(only_whole_words_outside_quotes_are_respelled)
{
    static const struct {
        const char *sqlite, *postgres;
    } cases[] = {
        { "a = ?1 AND b = ?12", "a = $1 AND b = $12" },
        { "'TEXT ?1', 'it''s ?2', ?3", "'TEXT ?1', 'it''s ?2', $3" },
        { "(a INTEGER, b BLOB) WITHOUT ROWID;", "(a BIGINT, b BYTEA) ;" },
        { "a TEXT, b TEXT NOT NULL COLLATE NOCASE", "a TEXT COLLATE \"C\", b TEXT NOT NULL COLLATE NOCASE" },
        { "CONTEXT, TEXTS, BLOB_2, ?1::text", "CONTEXT, TEXTS, BLOB_2, $1::text" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct buf text = BUF_ON_STACK(KIB);
        buf_add_pg_sql(&text, cases[i].sqlite);
        assert_str(buf_text(&text), cases[i].postgres);
    }
}

static void assert_comes_back(struct str text)
{
    char room[64];
    struct buf kept = buf_fixed(room, sizeof room);
    buf_add_pg_text(&kept, text);
    assert_true(utf8_is_valid(buf_text(&kept)) && !memchr(room, '\0', kept.len));
    assert_true(pg_text_needs_escapes(text) || str_eq(buf_text(&kept), text));
    assert_true(str_eq((struct str){ room, pg_text_unescape(room, kept.len) }, text));
}

/* The bytes are the edges of UTF-8's ranges, and those that spell an escape. */
TEST(any_bytes_are_kept_as_valid_text_and_come_back)
{
    static const char bytes[] = "\0a\x80\x8f\x90\xa0\xb8\xbb\xbc\xbf\xc0\xc3\xe0\xed\xf0\xf4\xff";
    const size_t count = sizeof bytes - 1;
    for (size_t number = 0; number < count * count * count * count; number++) {
        char text[4];
        for (size_t i = 0, rest = number; i < sizeof text; i++, rest /= count)
            text[i] = bytes[rest % count];
        assert_comes_back((struct str){ text, sizeof text });
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(only_whole_words_outside_quotes_are_respelled),
        UNIT_TEST(any_bytes_are_kept_as_valid_text_and_come_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
