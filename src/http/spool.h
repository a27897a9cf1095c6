/* A request's body that may be too large for memory, kept in a file that has no name. */
#pragma once

#include "base/err.h"
#include "base/str.h"

#define SPOOLS_MAX 4 /* at once, on one listener */

struct spool {
    _Atomic int *in_use; /* the listener's count; null until spool_start */
    int fd;
    int64_t size, limit;
    struct err failure; /* the first, after which the rest is dropped */
};

void spool_start(struct spool *, _Atomic int *in_use, const char *dir, int64_t limit);
void spool_add(struct spool *, struct str part);
/* That all of a body of that size is in the file. */
MUST_CHECK bool spool_check(const struct spool *, int64_t size, struct err *);
void spool_close(struct spool *);
