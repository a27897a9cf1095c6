#include "policy/script_text.h"

#include "base/text.h"

#define MILESTONE_GAP (64 * KIB)
#define EXCERPT_LEAD 40

/* Some bytes of the source, and the one byte that they give; NUL for none. */
struct piece {
    size_t len;
    char plain;
};

static bool is_quote(char c)
{
    return c == '"' || c == '\'' || c == '`';
}

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

static bool is_backslash(char c)
{
    return c == '\\';
}

/* Of what only stands for a space. */
static size_t escaped_space_len(struct str rest)
{
    if (rest.len < 2 || rest.ptr[0] != '\\')
        return 0;
    if (str_starts(rest, "\\\r\n"))
        return 3;
    return ascii_is_one_of(rest.ptr[1], "\n\rnrt") ? 2 : 0;
}

static struct piece read_gap(struct str rest)
{
    struct piece gap = { 0 };
    while (gap.len < rest.len) {
        char c = rest.ptr[gap.len];
        size_t len = !c || ascii_is_space(c) ? 1 : escaped_space_len(str_skip(rest, gap.len));
        if (!len)
            break;
        if (c && gap.plain != '\n')
            gap.plain = is_line_end(c) ? '\n' : ' ';
        gap.len += len;
    }
    return gap;
}

/* A quote, or the seam between two strings that are added. */
static struct piece read_quote(struct str rest)
{
    struct str after = str_skip(rest, 1);
    str_eat_while(&after, ascii_is_space);
    if (after.len && after.ptr[0] == '+') {
        after = str_skip(after, 1);
        str_eat_while(&after, ascii_is_space);
        if (after.len && is_quote(after.ptr[0]))
            return (struct piece){ .len = rest.len - after.len + 1 };
    }
    return (struct piece){ 1, rest.ptr[0] };
}

/* A run of backslashes is one piece, however deep the quoting that doubled them. */
static struct piece read_backslashes(struct str rest)
{
    size_t len = str_eat_while(&rest, is_backslash).len;
    return (struct piece){ len, rest.len && is_quote(rest.ptr[0]) ? '\0' : '\\' };
}

static struct piece read_piece(struct str source, size_t offset)
{
    char c = source.ptr[offset];
    if (c > '\'' && c != '\\' && c != '`')
        return (struct piece){ 1, c };
    struct str rest = str_skip(source, offset);
    if (is_quote(c))
        return read_quote(rest);
    struct piece gap = read_gap(rest);
    if (gap.len)
        return gap;
    return is_backslash(c) ? read_backslashes(rest) : (struct piece){ 1, c };
}

static void pass(struct script_place *place, struct str source, struct piece piece)
{
    for (size_t end = place->source + piece.len; place->source < end; place->source++)
        place->line += source.ptr[place->source] == '\n';
    place->plain += piece.plain != '\0';
}

bool script_text_read(struct arena *arena, struct str source, struct script_text *out, struct err *err)
{
    struct script_text text = { .source = source };
    char *plain = arena_resize(arena, NULL, 0, source.len + 1, err);
    if (!plain)
        return false;
    struct script_place place = { 0 };
    do {
        if (!LIST_PUSH(arena, &text.milestones, place, err))
            return false;
        for (size_t end = MIN(place.source + MILESTONE_GAP, source.len); place.source < end;) {
            struct piece piece = read_piece(source, place.source);
            plain[place.plain] = piece.plain;
            pass(&place, source, piece);
        }
    } while (place.source < source.len);
    text.plain = (struct str){ plain, place.plain };
    *out = text;
    return true;
}

struct script_place script_text_locate(const struct script_text *text, size_t plain_offset)
{
    size_t last = text->milestones.count - 1;
    while (text->milestones.items[last].plain > plain_offset)
        last--;
    struct script_place place = text->milestones.items[last];
    while (place.source < text->source.len) {
        struct piece piece = read_piece(text->source, place.source);
        if (piece.plain && place.plain == plain_offset)
            break;
        pass(&place, text->source, piece);
    }
    return place;
}

static size_t excerpt_start(struct str source, size_t offset)
{
    size_t start = offset;
    while (start && offset - start < EXCERPT_LEAD && !is_line_end(source.ptr[start - 1]))
        start--;
    while (start < offset && ((unsigned char)source.ptr[start] & 0xc0) == 0x80)
        start++;
    return start;
}

bool script_excerpt(struct arena *arena, struct str source, size_t offset, struct str *out, struct err *err)
{
    struct buf excerpt = BUF_ON_STACK(SCRIPT_EXCERPT_MAX + 4);
    struct str rest = str_skip(source, excerpt_start(source, offset));
    bool after_space = true;
    while (rest.len && excerpt.len < SCRIPT_EXCERPT_MAX && !(excerpt.len && is_line_end(rest.ptr[0]))) {
        uint32_t code_point;
        if (!utf8_next(&rest, &code_point))
            code_point = UNICODE_REPLACEMENT;
        bool is_space = code_point <= ' ' || (code_point >= 0x7f && code_point <= 0x9f);
        if (!code_point || (is_space && after_space))
            continue;
        buf_add_utf8(&excerpt, is_space ? ' ' : code_point);
        after_space = is_space;
    }
    return arena_copy(arena, str_trim(utf8_head(buf_text(&excerpt), SCRIPT_EXCERPT_MAX)), out, err);
}
