#include "base/text_edit.h"

#include "base/text.h"

enum encoding {
    UTF8,
    LATIN1,
    UTF16_LITTLE,
    UTF16_BIG,
};

/* Both parts are in the file's encoding. */
struct line {
    struct str body, end;
};

/* Takes any byte order mark off. */
static enum encoding eat_encoding(struct str *bytes)
{
    if (str_eat(bytes, "\xfe\xff"))
        return UTF16_BIG;
    if (str_eat(bytes, "\xff\xfe"))
        return UTF16_LITTLE;
    return str_eat(bytes, "\xef\xbb\xbf") || utf8_is_valid(*bytes) ? UTF8 : LATIN1;
}

static size_t unit_size(enum encoding encoding)
{
    return encoding == UTF16_LITTLE || encoding == UTF16_BIG ? 2 : 1;
}

static bool eat_ascii(struct str *rest, enum encoding encoding, char c)
{
    char unit[2] = { 0 };
    unit[encoding == UTF16_BIG] = c;
    size_t size = unit_size(encoding);
    if (!str_eq(str_head(*rest, size), (struct str){ unit, size }))
        return false;
    *rest = str_skip(*rest, size);
    return true;
}

static struct line take_line(struct str *rest, enum encoding encoding)
{
    for (struct str whole = *rest;; *rest = str_skip(*rest, unit_size(encoding))) {
        struct str end = *rest;
        bool has_return = eat_ascii(rest, encoding, '\r');
        if (eat_ascii(rest, encoding, '\n') || has_return || rest->len == 0)
            return (struct line){ str_head(whole, whole.len - end.len), str_head(end, end.len - rest->len) };
    }
}

static void add_utf16_unit(struct buf *out, enum encoding encoding, uint32_t unit)
{
    buf_addc(out, (char)(encoding == UTF16_BIG ? unit >> 8 : unit & 0xff));
    buf_addc(out, (char)(encoding == UTF16_BIG ? unit & 0xff : unit >> 8));
}

/* What Latin-1 lacks goes in as UTF-8, which text_from_file reads wherever it meets it. */
static void add_encoded(struct buf *out, enum encoding encoding, struct str text)
{
    while (text.len) {
        uint32_t c;
        (void)utf8_next(&text, &c);
        if (encoding == LATIN1 && c <= 0xff) {
            buf_addc(out, (char)c);
        } else if (unit_size(encoding) == 1) {
            buf_add_utf8(out, c);
        } else if (c <= 0xffff) {
            add_utf16_unit(out, encoding, c);
        } else {
            add_utf16_unit(out, encoding, 0xd800 | (c - 0x10000) >> 10);
            add_utf16_unit(out, encoding, 0xdc00 | (c & 0x3ff));
        }
    }
}

static struct str first_line_end(struct str text, enum encoding encoding)
{
    static const struct str line_feeds[] = {
        [UTF8] = STR_INIT("\n"),
        [LATIN1] = STR_INIT("\n"),
        [UTF16_LITTLE] = STR_INIT("\n\0"),
        [UTF16_BIG] = STR_INIT("\0\n"),
    };
    struct str end = take_line(&text, encoding).end;
    return end.len ? end : line_feeds[encoding];
}

bool text_edit(struct arena *arena, struct str bytes, const struct line_edit edits[], size_t count,
               size_t limit, struct str *out, struct err *err)
{
    struct buf edited = buf_start(arena, limit);
    struct str rest = bytes;
    enum encoding encoding = eat_encoding(&rest);
    struct str line_end = first_line_end(rest, encoding);
    buf_add(&edited, str_head(bytes, bytes.len - rest.len));

    size_t done = 0;
    for (int64_t number = 1; rest.len || done < count; number++) {
        bool is_new = rest.len == 0;
        struct line line = take_line(&rest, encoding);
        if (!is_new && (done == count || edits[done].number != number))
            buf_add(&edited, line.body);
        else if (edits[done++].text.ptr)
            add_encoded(&edited, encoding, edits[done - 1].text);
        else
            continue;
        buf_add(&edited, line.end.len == 0 && (is_new || done < count) ? line_end : line.end);
    }
    return buf_finish(&edited, out, err);
}
