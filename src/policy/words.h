/* The words of an allowlist's line, as people type and paste them. */
#pragma once

#include "base/buf.h"

/* Tabs and Unicode's spaces become plain ones, and invisible marks go. The result may borrow from the line.
 */
MUST_CHECK bool words_tidy(struct arena *, struct str line, struct str *out, struct err *);

/* The rest take tidied text, and skip the spaces in front. */

/* Whether no more than a comment is left. */
bool words_ended(struct str rest);
/* Up to a space, a comment or one of `stops`, which does not count as the first character. */
struct str words_next(struct str *rest, const char *stops);
/* Takes "KEY=" off, if that is next. */
bool words_eat_key(struct str *rest, struct str *key);
/* All up to the next key or comment, without any quotes around it. */
struct str words_until_key(struct str *rest);
/* A word, words joined by commas, or text in quotes with \" and \\. */
MUST_CHECK bool words_value(struct arena *, struct str *rest, struct str *out, struct err *);

/* A value as words_value reads it, on one line. */
void buf_add_value(struct buf *, struct str);

/* The position of a word among the known ones, in any case. ERR_INVALID names the nearest. */
MUST_CHECK bool words_choose(const char *what, struct str word, const char *const known[], size_t count,
                             size_t *out, struct err *);
