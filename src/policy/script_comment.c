#include "policy/script_comment.h"

#define COMMENT_MAX ((size_t)200) /* up to the end of the match */

bool script_lines_are_clear(struct str source)
{
    struct str line;
    while (str_cut(source, '\r', &line, &source))
        if (!str_starts(source, "\n"))
            return false;
    return true;
}

/* It cannot end a string, a comment or a command, nor start a call or a substitution. */
static bool is_inert(char c)
{
    return ascii_is_alnum(c) || ascii_is_one_of(c, " #/.,:_~-");
}

static bool is_name(struct str word)
{
    static const char *const operators[] = { "and", "async", "await", "else",   "for", "from", "if",
                                             "in",  "is",    "not",   "lambda", "or",  "yield" };
    for (size_t i = 0; i < COUNT(operators); i++)
        if (str_is(word, operators[i]))
            return false;
    return str_eat_while(&word, ascii_is_alpha).len && !word.len;
}

/* In Python, // divides. Two names in a row are no expression. */
static bool is_prose(struct str words)
{
    bool after_name = false;
    for (struct str word; str_next(&words, ' ', &word);) {
        if (after_name && is_name(word))
            return true;
        after_name = is_name(word);
    }
    return false;
}

static bool starts_line(struct str plain, size_t offset)
{
    if (offset == 0)
        return true;
    bool is_continued = offset > 1 && ascii_is_one_of(plain.ptr[offset - 2], "\\^");
    return plain.ptr[offset - 1] == '\n' && !is_continued;
}

bool script_comment_holds(struct str plain, size_t start, size_t end)
{
    size_t first = end;
    while (first && end - first < COMMENT_MAX && is_inert(plain.ptr[first - 1]))
        first--;
    if (first > start || !starts_line(plain, first))
        return false;
    struct str rest = str_head(str_skip(plain, first), COMMENT_MAX);
    struct str line = str_trim(str_eat_while(&rest, is_inert));
    return str_starts(line, "# ") || (str_starts(line, "// ") && is_prose(line));
}
