#include "policy/spelling.h"

#define CORE_MIN 2
#define JOINED_CORE_MIN 4 /* so that "pyre" and "pynt" stay whole */

/* Of two that begin or end alike, the longer is first. */
static const struct str language_marks[] = {
    STR_INIT("python3"),    STR_INIT("python2"), STR_INIT("python"), STR_INIT("py3"),
    STR_INIT("py2"),        STR_INIT("py"),      STR_INIT("nodejs"), STR_INIT("node"),
    STR_INIT("javascript"), STR_INIT("js"),      STR_INIT("npm"),    STR_INIT("pypi"),
};

void spelling_read(struct str name, struct spelling *out)
{
    uint16_t len = 0;
    bool in_word = false;
    out->word_count = out->scope_words = 0;
    for (size_t i = 0; i < MIN(name.len, sizeof out->letters); i++) {
        char c = name.ptr[i];
        bool is_letter = ascii_is_alnum(c);
        if (is_letter && !in_word && out->word_count < SPELLING_WORDS_MAX)
            out->starts[out->word_count++] = len;
        if (is_letter)
            out->letters[len++] = ascii_lower(c);
        else if (c == '/')
            out->scope_words = out->word_count;
        in_word = is_letter;
    }
    out->starts[out->word_count] = len;
}

size_t spelling_shorthand(const struct spelling *spelling)
{
    static const char *const kinds[] = { "plugin", "preset", "config" };
    bool has_one = spelling->word_count > 2 && str_is_any(spelling_word(spelling, 1), kinds, COUNT(kinds));
    return has_one ? 2 : 0;
}

/* Whether `core`, a part of the letters, is long enough to stand for the name. */
static bool can_stand(const struct spelling *spelling, struct str core, const char *cut)
{
    for (size_t i = 1; i < spelling->word_count; i++)
        if (spelling->letters + spelling->starts[i] == cut)
            return core.len >= CORE_MIN;
    return core.len >= JOINED_CORE_MIN;
}

static struct str without_leading_mark(const struct spelling *spelling, struct str letters)
{
    for (size_t i = 0; i < COUNT(language_marks); i++) {
        struct str mark = language_marks[i], rest = str_skip(letters, mark.len);
        if (str_eq(str_head(letters, mark.len), mark))
            return can_stand(spelling, rest, rest.ptr) ? rest : letters;
    }
    return letters;
}

static struct str without_trailing_mark(const struct spelling *spelling, struct str letters)
{
    for (size_t i = 0; i < COUNT(language_marks); i++) {
        struct str mark = language_marks[i], rest = str_head(letters, letters.len - mark.len);
        if (letters.len > mark.len && str_eq(str_skip(letters, rest.len), mark))
            return can_stand(spelling, rest, rest.ptr + rest.len) ? rest : letters;
    }
    return letters;
}

static struct str without_version(struct str letters)
{
    struct str rest = letters;
    while (rest.len && ascii_is_digit(rest.ptr[rest.len - 1]))
        rest.len--;
    return rest.len >= JOINED_CORE_MIN && letters.len - rest.len == 1 ? rest : letters;
}

struct str spelling_core(const struct spelling *spelling)
{
    struct str letters = without_leading_mark(spelling, spelling_letters(spelling));
    return without_version(without_trailing_mark(spelling, letters));
}

struct str spelling_without_prefix(const struct spelling *spelling)
{
    return without_leading_mark(spelling, spelling_letters(spelling));
}

struct str spelling_without_suffix(const struct spelling *spelling)
{
    return without_trailing_mark(spelling, spelling_letters(spelling));
}
