/* A package name as the eye takes it in: words of letters and digits, whatever their case and separators. */
#pragma once

#include "model/names.h"

#define SPELLING_WORDS_MAX 16 /* any further ones count as part of the last */

struct spelling {
    char letters[PACKAGE_NAME_MAX]; /* "@Acme/ui.kit" gives "acmeuikit" */
    uint16_t starts[SPELLING_WORDS_MAX + 1];
    size_t word_count;
    size_t scope_words; /* how many of the words are its scope's */
};

void spelling_read(struct str name, struct spelling *out);

/* The letters of the words from `first` up to, but without, `end`. */
static inline struct str spelling_span(const struct spelling *spelling, size_t first, size_t end)
{
    return (struct str){ spelling->letters + spelling->starts[first],
                         (size_t)(spelling->starts[end] - spelling->starts[first]) };
}

static inline struct str spelling_word(const struct spelling *spelling, size_t position)
{
    return spelling_span(spelling, position, position + 1);
}

static inline struct str spelling_letters(const struct spelling *spelling)
{
    return spelling_span(spelling, 0, spelling->word_count);
}

/* Those after the scope. */
static inline struct str spelling_bare(const struct spelling *spelling)
{
    return spelling_span(spelling, spelling->scope_words, spelling->word_count);
}

/* What follows "eslint-plugin-", "babel-preset-" and their like, which is how a tool's settings name the
 * package: the position of its first word, or 0. */
size_t spelling_shorthand(const struct spelling *);

/* The letters without what only names a language or a version: "dateutil" of "python3-dateutil". */
struct str spelling_core(const struct spelling *);
/* The same with only the first, or only the last, such mark taken off: "nodemon" of "nodemonjs". */
struct str spelling_without_prefix(const struct spelling *);
struct str spelling_without_suffix(const struct spelling *);
