/* Whole-line comments. A file's name does not say what will read it, and a line that looks like a comment may
 * lie in a string or follow a division, so only words that are inert in all these cases count. */
#pragma once

#include "base/str.h"

/* False if a line ends in a lone CR, which is a line's end to Node and a letter to a shell. */
bool script_lines_are_clear(struct str source);

/* Whether the bytes from `start` to `end` of a plain text (see script_text.h) are words of such a comment. */
bool script_comment_holds(struct str plain, size_t start, size_t end);
