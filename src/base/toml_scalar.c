#include "base/toml_scalar.h"

#include "base/encoding.h"
#include "base/text.h"

#define QUOTES_AT_END_MAX 5 /* three that close a string, and two that belong to it */

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

void toml_eat_blanks(struct str *rest)
{
    str_eat_while(rest, is_blank);
}

static bool add_code_point(struct buf *buf, struct str *rest, size_t digits)
{
    uint32_t value = 0;
    for (size_t i = 0; i < digits; i++) {
        if (i == rest->len || hex_digit(rest->ptr[i]) < 0)
            return false;
        value = value << 4 | (uint32_t)hex_digit(rest->ptr[i]);
    }
    if (value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return false;
    buf_add_utf8(buf, value);
    *rest = str_skip(*rest, digits);
    return true;
}

/* `rest` is just past a backslash. */
static bool add_escape(struct buf *buf, struct str *rest)
{
    static const char letters[] = "btnfre\"\\", meanings[] = "\b\t\n\f\r\x1b\"\\";
    if (rest->len && ascii_is_one_of(rest->ptr[0], letters)) {
        buf_addc(buf, meanings[strchr(letters, rest->ptr[0]) - letters]);
        *rest = str_skip(*rest, 1);
        return true;
    }
    size_t digits = str_eat(rest, "x") ? 2 : str_eat(rest, "u") ? 4 : str_eat(rest, "U") ? 8 : 0;
    if (digits)
        return add_code_point(buf, rest, digits);
    toml_eat_blanks(rest);
    return str_starts(str_eat_while(rest, ascii_is_space), "\n");
}

static bool unescape(struct arena *arena, struct str *rest, struct str *out, struct err *err)
{
    struct buf text = buf_start(arena, rest->len);
    for (struct str plain; str_cut(*rest, '\\', &plain, rest);) {
        buf_add(&text, plain);
        if (!add_escape(&text, rest))
            return err_set(err, ERR_INVALID, "a string has a bad escape; write \\\\ for a backslash");
    }
    buf_add(&text, *rest);
    return buf_finish(&text, out, err);
}

/* The length of what stands before the closing quotes, or before the end that a string may not pass. */
static size_t content_length(struct str text, const char *quotes)
{
    bool long_form = quotes[1];
    size_t at = 0;
    while (at < text.len && !str_starts(str_skip(text, at), quotes) && (long_form || text.ptr[at] != '\n')) {
        bool escapes = quotes[0] == '"' && text.ptr[at] == '\\';
        at += escapes && at + 1 < text.len && text.ptr[at + 1] != '\n' ? 2 : 1;
    }
    size_t last = at + QUOTES_AT_END_MAX - 3;
    while (long_form && at < last && str_starts(str_skip(text, at + 1), quotes))
        at++;
    return at;
}

bool toml_eat_string(struct arena *arena, struct str *rest, struct str *out, struct err *err)
{
    bool literal = str_starts(*rest, "'");
    const char *quotes = literal ? "'''" : "\"\"\"";
    if (str_eat(rest, quotes)) {
        str_eat(rest, "\n");
    } else {
        quotes += 2;
        *rest = str_skip(*rest, 1);
    }

    struct str content = str_head(*rest, content_length(*rest, quotes));
    struct str after = str_skip(*rest, content.len);
    if (!str_eat(&after, quotes))
        return err_set(err, ERR_INVALID, "a string has no closing %s", quotes);
    if (literal || !str_contains(content, "\\")) {
        *out = content;
    } else if (!unescape(arena, &content, out, err)) {
        *rest = content;
        return false;
    }
    *rest = after;
    return true;
}

static bool is_word_character(char c)
{
    return ascii_is_alnum(c) || ascii_is_one_of(c, "+-_.:");
}

struct str toml_eat_word(struct str *rest)
{
    struct str word = str_eat_while(rest, is_word_character);
    /* A space may stand between a date and its time. */
    if (rest->len > 1 && rest->ptr[0] == ' ' && ascii_is_digit(rest->ptr[1]) && toml_is_time(word)) {
        *rest = str_skip(*rest, 1);
        word.len += 1 + str_eat_while(rest, is_word_character).len;
    }
    return word;
}

static bool has_digit_at(struct str text, size_t at, int base)
{
    return at < text.len && hex_digit(text.ptr[at]) >= 0 && hex_digit(text.ptr[at]) < base;
}

/* One digit or more, with single underscores between them. */
static bool eat_digits(struct str *rest, int base)
{
    size_t len = 0;
    while (has_digit_at(*rest, len, base))
        len += has_digit_at(*rest, len + 2, base) && rest->ptr[len + 1] == '_' ? 2 : 1;
    *rest = str_skip(*rest, len);
    return len > 0;
}

static bool eat_one_of(struct str *rest, const char *set)
{
    bool found = rest->len && ascii_is_one_of(rest->ptr[0], set);
    *rest = str_skip(*rest, found);
    return found;
}

bool toml_is_number(struct str word)
{
    int base = str_eat(&word, "0x") ? 16 : str_eat(&word, "0o") ? 8 : str_eat(&word, "0b") ? 2 : 10;
    if (base != 10)
        return eat_digits(&word, base) && !word.len;
    eat_one_of(&word, "+-");
    if (str_is(word, "inf") || str_is(word, "nan"))
        return true;
    if (!str_eat(&word, "0") && !eat_digits(&word, base))
        return false;
    if (str_eat(&word, ".") && !eat_digits(&word, base))
        return false;
    if (!eat_one_of(&word, "eE"))
        return !word.len;
    eat_one_of(&word, "+-");
    return eat_digits(&word, base) && !word.len;
}

/* A number of exactly `width` digits, or -1 if there is none up to `most`. */
static int64_t eat_field(struct str *rest, size_t width, int64_t most)
{
    int64_t value;
    struct str digits = str_eat_while(rest, ascii_is_digit);
    return digits.len == width && str_to_int(digits, &value) && value <= most ? value : -1;
}

static bool eat_date(struct str *rest)
{
    static const int days[] = { 0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };
    int64_t year = eat_field(rest, 4, 9999);
    int64_t month = str_eat(rest, "-") ? eat_field(rest, 2, 12) : -1;
    bool leap_day = month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return year >= 0 && month > 0 && str_eat(rest, "-") && eat_field(rest, 2, days[month] + leap_day) > 0;
}

static bool eat_hours_and_minutes(struct str *rest)
{
    return eat_field(rest, 2, 23) >= 0 && str_eat(rest, ":") && eat_field(rest, 2, 59) >= 0;
}

static bool eat_time_of_day(struct str *rest)
{
    if (!eat_hours_and_minutes(rest))
        return false;
    return !str_eat(rest, ":") ||
           (eat_field(rest, 2, 60) >= 0 && (!str_eat(rest, ".") || str_eat_while(rest, ascii_is_digit).len));
}

bool toml_is_time(struct str word)
{
    if (str_starts(str_skip(word, 2), ":"))
        return eat_time_of_day(&word) && !word.len;
    if (!eat_date(&word) || (word.len && !(eat_one_of(&word, "Tt ") && eat_time_of_day(&word))))
        return false;
    if (eat_one_of(&word, "+-"))
        return eat_hours_and_minutes(&word) && !word.len;
    return !word.len || str_is_nocase(word, "z");
}
