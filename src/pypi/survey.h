/* What the first looks at a wheel and at an sdist share. */
#pragma once

#include "archive/unpack.h"

#define SURVEY_MEMORY_MAX (160 * MIB) /* for the members' names, and the texts that are kept */

/* The current file. One of over `limit` bytes is ERR_TOO_BIG. */
MUST_CHECK bool survey_read_whole(struct unpacker *, struct arena *, const struct member *, size_t limit,
                                  struct str *out, struct err *);
MUST_CHECK bool survey_check_memory(const struct arena *, struct err *);
/* In a later pass, goes on to a member that the first has seen. */
MUST_CHECK bool survey_seek(struct unpacker *, size_t index, struct err *);
