/* The lines of a .pth or .start file, as any release of Python may read them. Older ones end a line only at
 * LF or CR; newer ones also at a form feed, U+2028 and the like, and they skip a byte order mark and spaces.
 */
#pragma once

#include "base/str.h"

struct pth_line {
    enum {
        PTH_REMARK, /* blank, or a comment */
        PTH_PATH,   /* in a .start file, an entry point */
        PTH_CODE,
    } kind;
    int64_t number;
    struct str whole; /* with its LF, CR or CRLF */
    struct str text;  /* trimmed; of code, from its first `import` on */
};

struct pth_lines {
    struct str rest;
    int64_t count;
    bool is_utf8;
};

struct pth_lines pth_lines_of(struct str content);
bool pth_next(struct pth_lines *, struct pth_line *out);

/* Takes what Python's splitlines would give next, trimmed, off a UTF-8 text. */
bool python_next_line(struct str *rest, struct str *out);
