/* A document that is ready to send, shared by all the requests that get it. It does not change. */
#pragma once

#include "base/str.h"
#include "base/thread.h"

/* The bytes of all bodies that exist, in the catalog or only on their way to a client. */
struct body_budget {
    _Atomic int64_t used;
    int64_t limit;
};

struct body {
    refcount owners;
    struct body_budget *budget;
    const char *content_type;
    bool gzipped;
    char etag[40]; /* with its quotes; it differs between the plain and the gzipped bytes */
    size_t size;
    int fd; /* a large body is in this memory file, for sendfile; otherwise -1, and it is in `bytes` */
    char bytes[];
};

/* ERR_UNAVAILABLE while the budget is used up. */
MUST_CHECK struct body *body_new(struct body_budget *, const char *content_type, struct str text, bool gzip,
                                 struct err *);
struct body *body_hold(struct body *);
void body_release(struct body *);
DEFINE_AUTO(struct body *, body_release);
