/* A listed file's bytes, verified: from the cache, or from one fetch however many wait. */
#pragma once

#include "gate/package.h"
#include "gate/parts.h"

/* `AUTO(download_close) struct download download = DOWNLOAD_NONE;` */
struct download {
    int fd; /* its position may be shared, so read it with explicit offsets */
    struct pin pin;
};
#define DOWNLOAD_NONE ((struct download){ .fd = -1 })
void download_close_p(struct download *);

/* ERR_MISMATCH if the bytes are not those that the listing names, or that the name first stood for. */
MUST_CHECK bool download_open(struct gate *, struct package *, const struct listed_file *,
                              int64_t deadline_ms, struct download *, struct err *);

/* A key for something derived from a file, which changes with the hash that it is listed with. */
struct sha256 download_key(const struct package *, const struct listed_file *, const char *purpose);
