#include "base/csv.h"

#include "base/text.h"

static bool is_formula(struct str text)
{
    static const char *const signs[] = { "=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20" };
    for (size_t i = 0; i < COUNT(signs); i++)
        if (str_starts(text, signs[i]))
            return true;
    return false;
}

static bool is_month(struct str word)
{
    static const char *const months[] = { "january",   "february", "march",    "april",
                                          "may",       "june",     "july",     "august",
                                          "september", "october",  "november", "december" };
    for (size_t i = 0; i < COUNT(months) && word.len >= 3; i++)
        if (str_eq_nocase(word, str_head(str_from(months[i]), word.len)))
            return true;
    return false;
}

/* "1.10", "007", "1e5", "50%", "2026-01-02", "dec-1"; but not "1.2.3". */
static bool is_number_or_date(struct str text)
{
    size_t digits = 0, dots = 0;
    while (text.len) {
        struct str word = str_eat_while(&text, ascii_is_alpha);
        if (word.len) {
            if (!is_month(word) && !(digits && (str_is_nocase(word, "e") || str_is_nocase(word, "am") ||
                                                str_is_nocase(word, "pm"))))
                return false;
            continue;
        }
        if (!ascii_is_one_of(*text.ptr, "0123456789.,+-/:%$() "))
            return false;
        digits += ascii_is_digit(*text.ptr);
        dots += *text.ptr == '.';
        text = str_skip(text, 1);
    }
    return digits && dots < 2;
}

static bool is_not_plain_text(struct str text)
{
    return str_starts(text, "'") || is_formula(text) || is_number_or_date(text) ||
           str_is_nocase(text, "true") || str_is_nocase(text, "false");
}

static void add_cell(struct buf *out, struct str cell, bool is_guarded)
{
    struct str piece;
    bool is_quoted =
        is_guarded || str_contains(cell, "\"") || str_contains(cell, ",") || str_contains(cell, ";");
    buf_adds(out, is_guarded ? "\"'" : is_quoted ? "\"" : "");
    while (str_cut(cell, '"', &piece, &cell)) {
        buf_add_printable(out, piece);
        buf_adds(out, "\"\"");
    }
    buf_add_printable(out, cell);
    buf_adds(out, is_quoted ? "\"" : "");
}

static void add_row(struct buf *out, const struct str cells[], size_t count, bool (*needs_guard)(struct str))
{
    for (size_t i = 0; i < count; i++) {
        buf_adds(out, i ? "," : "");
        add_cell(out, cells[i], needs_guard(utf8_skip_spaces(str_trim(cells[i]))));
    }
    buf_adds(out, "\r\n");
}

void buf_add_csv_row(struct buf *out, const struct str cells[], size_t count)
{
    add_row(out, cells, count, is_formula);
}

void buf_add_csv_text_row(struct buf *out, const struct str cells[], size_t count)
{
    add_row(out, cells, count, is_not_plain_text);
}
