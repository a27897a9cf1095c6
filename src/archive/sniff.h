/* What a file's first bytes say that it is. Nothing is opened, so this is safe outside the confined child. */
#pragma once

#include "base/err.h"

enum content {
    CONTENT_ARCHIVE, /* gzip, ZIP, bzip2, xz or tar */
    CONTENT_PAGE,    /* HTML, JSON or nothing */
    CONTENT_OTHER,
};

MUST_CHECK bool sniff_content(int fd, int64_t size, enum content *out, struct err *);
