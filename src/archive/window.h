/* Buffered reading of the confined child's file, at any offset. */
#pragma once

#include "archive/child.h"

#define WINDOW_SIZE (256 * KIB)

struct window {
    const struct child_input *input;
    size_t stride; /* how much to read at a time, when less is asked for */
    int64_t start;
    size_t len;
    char bytes[WINDOW_SIZE];
};

MUST_CHECK struct window *window_new(struct arena *, const struct child_input *, size_t stride, struct err *);

/* Both give bytes that are valid until the next call. The first gives exactly `size`, up to WINDOW_SIZE; the
 * second as many as are at hand, from 1 up to `limit`. A file that ends too soon is ERR_INVALID. */
MUST_CHECK bool window_view(struct window *, int64_t at, size_t size, struct str *out, struct err *);
MUST_CHECK bool window_some(struct window *, int64_t at, int64_t limit, struct str *out, struct err *);
