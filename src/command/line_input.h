/* Files with one item a line, as people save and paste them. */
#pragma once

#include "base/arena.h"

struct line_reader {
    /* Gets each line tidied, trimmed and without a bullet. Its failure is given the file and line. */
    bool (*read)(void *context, struct str line, struct err *);
    void *context;
    size_t file_max;
};

/* The path "-" is standard input. */
MUST_CHECK bool line_input_read(struct arena *, const char *path, const struct line_reader *, struct err *);
/* Whether line_input_bytes would find such a file. */
bool line_input_exists(const char *path);
/* The bytes of a file or of standard input; in a visit, only of a file that the caller sent. */
MUST_CHECK bool line_input_bytes(struct arena *, const char *path, size_t limit, struct str *out,
                                 struct err *);
/* The path, as messages name it. */
const char *line_input_name(const char *path);
