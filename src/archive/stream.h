/* What a stretch of the file decompresses to, held to the limits on size and ratio. */
#pragma once

#include "archive/window.h"

enum coding {
    CODING_PLAIN,
    CODING_DEFLATE, /* which must end exactly where the stretch does */
    CODING_GZIP,    /* after whose first member only zeros may come, bare or in further members */
    CODING_BZIP2,
    CODING_XZ,
};

struct stream;

MUST_CHECK struct stream *stream_new(struct arena *, struct window *, struct err *);
void stream_close(struct stream *);

/* The limits count all stretches together, until stream_rewind. */
MUST_CHECK bool stream_start(struct stream *, enum coding, int64_t from, int64_t to, struct err *);
/* Lifts the limits if the file is `known` to keep them, since a part of it alone may not. */
void stream_rewind(struct stream *, bool known);
/* To refuse a stated size at once: whether `input` more bytes, or the rest of the stretch, may give it. */
MUST_CHECK bool stream_check_limits(const struct stream *, int64_t input, int64_t output, struct err *);
MUST_CHECK bool stream_expect(const struct stream *, int64_t size, struct err *);

/* The next bytes, `limit` at most, which are valid until the next call. There are none at the end. */
MUST_CHECK bool stream_take(struct stream *, int64_t limit, struct str *out, struct err *);
/* These need all `size` bytes to be there. */
MUST_CHECK bool stream_read(struct stream *, char *bytes, size_t size, struct err *);
MUST_CHECK bool stream_skip(struct stream *, int64_t size, struct err *);

bool bytes_are_zero(struct str);
