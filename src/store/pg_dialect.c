#include "store/pg_dialect.h"

#include "base/text.h"

#define ESCAPES_START 0x10fe00U
#define ESCAPES_LEAD '\xf4'

static const struct {
    const char *sqlite, *postgres;
} spellings[] = {
    { "TEXT", "TEXT COLLATE \"C\"" },
    { "INTEGER", "BIGINT" },
    { "BLOB", "BYTEA" },
    { "WITHOUT ROWID", "" },
};

static bool is_word_character(char c)
{
    return ascii_is_alnum(c) || c == '_';
}

/* A column whose collation comes later in its definition must not get two. */
static bool has_own_collation(struct str rest)
{
    return str_contains(str_before(rest, ','), "COLLATE");
}

static void add_word(struct buf *out, struct str *rest)
{
    for (size_t i = 0; i < COUNT(spellings); i++) {
        struct str after = *rest;
        if (str_eat(&after, spellings[i].sqlite) && !(after.len && is_word_character(*after.ptr)) &&
            !(strcmp(spellings[i].sqlite, "TEXT") == 0 && has_own_collation(after))) {
            buf_adds(out, spellings[i].postgres);
            *rest = after;
            return;
        }
    }
    buf_add(out, str_eat_while(rest, is_word_character));
}

void buf_add_pg_sql(struct buf *out, const char *sql)
{
    bool is_quoted = false;
    for (struct str rest = str_from(sql); rest.len;) {
        char c = *rest.ptr;
        if (!is_quoted && is_word_character(c)) {
            add_word(out, &rest);
            continue;
        }
        is_quoted ^= c == '\'';
        buf_addc(out, (char)(c == '?' && !is_quoted ? '$' : c));
        rest = str_skip(rest, 1);
    }
}

static bool is_escape(uint32_t code_point)
{
    return code_point >= ESCAPES_START && code_point <= ESCAPES_START + UINT8_MAX;
}

bool pg_text_needs_escapes(struct str text)
{
    return text.len && (memchr(text.ptr, '\0', text.len) || memchr(text.ptr, ESCAPES_LEAD, text.len) ||
                        !utf8_is_valid(text));
}

void buf_add_pg_text(struct buf *out, struct str text)
{
    while (text.len) {
        struct str character = text;
        uint32_t code_point = 0;
        bool is_kept = utf8_next(&text, &code_point) && code_point && !is_escape(code_point);
        character.len -= text.len;
        if (is_kept)
            buf_add(out, character);
        for (size_t i = 0; !is_kept && i < character.len; i++)
            buf_add_utf8(out, ESCAPES_START + (uint8_t)character.ptr[i]);
    }
}

size_t pg_text_unescape(char *text, size_t length)
{
    if (!length || !memchr(text, ESCAPES_LEAD, length))
        return length;
    size_t kept = 0;
    for (struct str rest = { text, length }; rest.len;) {
        struct str character = rest;
        uint32_t code_point = 0;
        if (utf8_next(&rest, &code_point) && is_escape(code_point)) {
            text[kept++] = (char)(code_point - ESCAPES_START);
            continue;
        }
        memmove(text + kept, character.ptr, character.len - rest.len);
        kept += character.len - rest.len;
    }
    return kept;
}
