/* Changes to the lines of a text file that leave every other byte of it as it was. */
#pragma once

#include "base/arena.h"

struct line_edit {
    int64_t number;  /* from 1, as text_from_file would count; past the last line, it adds one */
    struct str text; /* UTF-8, without a line end; a null pointer removes the line */
};

/* The edits ascend by number. What they bring is written in the file's own encoding, and with the line end
 * that it uses first. */
MUST_CHECK bool text_edit(struct arena *, struct str bytes, const struct line_edit edits[], size_t count,
                          size_t limit, struct str *out, struct err *);
