/* Code as the script rules see it, with the cheapest disguises taken off:
 *  - a run of white space is one space, or one line feed if it holds a line's end;
 *  - a backslash before a line's end, and the escapes \n, \r and \t, count as spaces;
 *  - NULs are gone, so that UTF-16 reads as ASCII;
 *  - backslashes before a quote are gone, so that code in a string reads as code;
 *  - "ev" + "al" is "eval". */
#pragma once

#include "base/arena.h"

#define SCRIPT_EXCERPT_MAX 160

struct script_place {
    size_t source, plain; /* offsets */
    int64_t line;         /* from 0 */
};

struct script_text {
    struct str source, plain;
    LIST(struct script_place) milestones; /* so that finding a place takes no second pass */
};

MUST_CHECK bool script_text_read(struct arena *, struct str source, struct script_text *out, struct err *);

/* Where a byte of the plain text came from. */
struct script_place script_text_locate(const struct script_text *, size_t plain_offset);

/* The part of a line that is around the offset, as UTF-8 without controls. */
MUST_CHECK bool script_excerpt(struct arena *, struct str source, size_t offset, struct str *out,
                               struct err *);
