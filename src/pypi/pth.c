#include "pypi/pth.h"

#include "base/text.h"

static bool is_break(uint32_t c)
{
    return (c >= '\n' && c <= '\r') || (c >= 0x1c && c <= 0x1e) || c == 0x85 || c == 0x2028 || c == 0x2029;
}

/* What str.strip takes off, and the byte order mark. */
static bool is_blank(uint32_t c)
{
    return is_break(c) || c == '\t' || c == 0x1f || c == ' ' || c == 0xa0 || c == 0x1680 ||
           (c >= 0x2000 && c <= 0x200a) || c == 0x202f || c == 0x205f || c == 0x3000 || c == 0xfeff;
}

bool python_next_line(struct str *rest, struct str *out)
{
    if (!rest->len)
        return false;
    *out = STR_NONE;
    while (rest->len) {
        struct str here = *rest;
        uint32_t c;
        bool is_sound = utf8_next(rest, &c);
        if (is_sound && is_break(c))
            break;
        if (is_sound && is_blank(c))
            continue;
        out->ptr = out->ptr ? out->ptr : here.ptr;
        out->len = (size_t)(here.ptr - out->ptr) + (here.len - rest->len);
    }
    return true;
}

static bool starts_import(struct str text)
{
    return str_starts(text, "import ") || str_starts(text, "import\t");
}

static void read_utf8(struct pth_line *line)
{
    const char *end = line->whole.ptr + line->whole.len;
    for (struct str rest = line->whole, piece; python_next_line(&rest, &piece);) {
        if (!piece.len || piece.ptr[0] == '#')
            continue;
        struct str onward = { piece.ptr, (size_t)(end - piece.ptr) };
        if (starts_import(onward)) {
            line->kind = PTH_CODE;
            line->text = str_trim(onward);
            return;
        }
        line->kind = PTH_PATH;
        line->text = piece;
    }
}

static bool is_ascii(struct str text)
{
    for (size_t i = 0; i < text.len; i++)
        if ((unsigned char)text.ptr[i] >= 0x80)
            return false;
    return true;
}

/* The locale decides where such a line breaks, so it may break anywhere. */
static void read_other_encoding(struct pth_line *line)
{
    struct str rest = line->whole;
    while (rest.len && !starts_import(rest))
        rest = str_skip(rest, 1);
    line->kind = rest.len ? PTH_CODE : PTH_PATH;
    line->text = str_trim(rest.len ? rest : line->whole);
}

static bool in_line(char c)
{
    return c != '\n' && c != '\r';
}

struct pth_lines pth_lines_of(struct str content)
{
    return (struct pth_lines){ .rest = content, .is_utf8 = utf8_is_valid(content) };
}

bool pth_next(struct pth_lines *lines, struct pth_line *out)
{
    struct str start = lines->rest;
    if (!start.len)
        return false;
    struct str text = str_eat_while(&lines->rest, in_line);
    str_eat(&lines->rest, "\r");
    str_eat(&lines->rest, "\n");
    *out = (struct pth_line){ PTH_REMARK, ++lines->count, str_head(start, start.len - lines->rest.len),
                              str_trim(text) };
    if (memchr(start.ptr, '\0', text.len))
        out->kind = PTH_CODE; /* UTF-16, or no text at all: in any case not a plain path */
    else if (lines->is_utf8 || is_ascii(text))
        read_utf8(out);
    else
        read_other_encoding(out);
    return true;
}
