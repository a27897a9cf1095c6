#include "pypi/published.h"

#include "model/names.h"
#include "model/pep508.h"

static bool is_name_char(char c)
{
    return ascii_is_alnum(c) || ascii_is_one_of(c, "-_.");
}

/* uv skips Unicode's spaces too. */
static bool may_be_space(char c)
{
    return c == ' ' || ascii_is_control(c) || (unsigned char)c >= 0x80;
}

static bool has_url(struct str text)
{
    struct str head = str_before(text, ';');
    return str_contains(head, "@") || str_contains(head, "/") || str_contains(text, "://");
}

struct str published_cut_marker(struct str *text)
{
    bool needs_space = has_url(*text);
    for (size_t i = 1; i < text->len; i++) {
        if (text->ptr[i] == ';' && (!needs_space || ascii_is_space(text->ptr[i - 1]))) {
            struct str marker = str_skip(*text, i + 1);
            *text = str_trim(str_head(*text, i));
            return str_trim(marker);
        }
    }
    return STR_NONE;
}

static bool unfold(struct arena *arena, struct str *text, struct err *err)
{
    if (!str_has_control(*text))
        return true;
    struct buf line = buf_start(arena, text->len);
    for (size_t i = 0; i < text->len; i++)
        buf_addc(&line, (char)(ascii_is_space(text->ptr[i]) ? ' ' : text->ptr[i]));
    return buf_finish(&line, text, err);
}

/* A failure that the text is not to blame for, unless by its size. */
static bool is_fault(const struct err *err)
{
    return err->kind != ERR_INVALID;
}

static bool salvage_extras(struct arena *arena, struct str *rest, str_list *out, struct err *err)
{
    struct str list = STR_NONE;
    if (str_eat(rest, "["))
        str_cut(*rest, ']', &list, rest);
    for (struct str extra; str_next(&list, ',', &extra);) {
        str_eat_while(&extra, may_be_space);
        bool valid = pypi_name_normalize(arena, str_eat_while(&extra, is_name_char), &extra, err);
        if (valid ? !LIST_PUSH(arena, out, extra, err) : is_fault(err))
            return false;
    }
    return true;
}

/* Specifiers from before PEP 440: "(>=1.0.*)", ">dev", "(2.1)", ">=1.0<2", ">='2.7'". */
static bool is_legacy_range(struct str text)
{
    return text.len == 0 || ((ascii_is_digit(*text.ptr) || ascii_is_one_of(*text.ptr, "(<>=!~^")) &&
                             str_is_word(text, " ()<>=!~^,.*+-_'\""));
}

/* For a text without its marker. */
static bool salvage(struct arena *arena, struct str text, struct published *out, struct err *err)
{
    struct need need = { .source = FROM_REGISTRY };
    struct str rest = text;
    str_eat_while(&rest, may_be_space);
    bool named = pypi_name_normalize(arena, str_eat_while(&rest, is_name_char), &need.name, err);
    if (!named && is_fault(err))
        return false;
    str_eat_while(&rest, may_be_space);
    if (!salvage_extras(arena, &rest, &need.extras, err))
        return false;
    str_eat_while(&rest, may_be_space);

    if (named && str_eat(&rest, "@"))
        need = (struct need){ .source = FROM_URL, .name = need.name, .range = str_trim(rest) };
    else if (has_url(text))
        need = (struct need){ .source = FROM_URL, .range = text };
    else if (!named)
        need = (struct need){ .source = FROM_NOWHERE, .name = text };
    *out = (struct published){ .need = need,
                               .understood = need.source == FROM_REGISTRY && is_legacy_range(rest) };
    return true;
}

static bool read_in_parts(struct arena *arena, struct str text, struct published *out, struct err *err)
{
    struct str marker = published_cut_marker(&text);
    if (!pep508_need(arena, text, &out->need, err) && (is_fault(err) || !salvage(arena, text, out, err)))
        return false;
    if (marker.len == 0)
        return true;
    out->need.kind = NEED_CONDITIONAL;
    out->need.marker = marker_parse(arena, marker, err);
    out->understood &= out->need.marker != NULL;
    return out->need.marker || !is_fault(err);
}

/* uv decodes e-mail's encoded words (RFC 2047), so one may stand for anything. No build tool writes them. */
static bool has_encoded_word(struct str text)
{
    const char *start = text.len > 0 ? memmem(text.ptr, text.len, "=?", 2) : NULL;
    return start && str_contains(str_skip(text, (size_t)(start - text.ptr)), "?=");
}

bool published_read(struct arena *arena, struct str text, struct published *out, struct err *err)
{
    if (!unfold(arena, &text, err))
        return false;
    struct published published = { .understood = true };
    if (has_encoded_word(text))
        published = (struct published){ .need = { .source = FROM_URL, .range = text } };
    else if (!pep508_need(arena, text, &published.need, err) &&
             (is_fault(err) || !read_in_parts(arena, text, &published, err)))
        return false;
    *out = published;
    return true;
}
