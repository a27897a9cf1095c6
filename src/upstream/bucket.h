/* Package files in an S3 bucket, which gates share behind their caches. Nothing in it is trusted: a file is
 * kept under its SHA-256, and a label only suggests which file a name stands for. A bucket that fails, with
 * ERR_UPSTREAM, is left alone for a while (breaker.h). Safe between threads. */
#pragma once

#include "upstream/s3.h"

struct blob {
    struct sha256 sha256;
    int64_t size;
};

/* One way to the bucket. A gate has two, so that a key that may only read still reads. */
struct bucket;

enum bucket_use {
    BUCKET_READING, /* while it is left alone, calls repeat its failure at once */
    BUCKET_WRITING, /* they wait */
};

/* The configuration must outlive it. */
MUST_CHECK struct bucket *bucket_open(const struct s3_config *, enum bucket_use, struct err *);
/* Fails every call, present and future, with ERR_UNAVAILABLE. */
void bucket_stop(struct bucket *);
void bucket_free(struct bucket *);
DEFINE_AUTO(struct bucket *, bucket_free);

/* Into an empty file. ERR_NOT_FOUND unless the bucket has exactly those bytes. */
MUST_CHECK bool bucket_get(struct bucket *, const struct blob *, int fd, struct meter, struct err *);
/* ERR_NOT_FOUND unless it has an object of that name and size. */
MUST_CHECK bool bucket_has(struct bucket *, const struct blob *, struct err *);
MUST_CHECK bool bucket_put(struct bucket *, const struct blob *, int fd, struct err *);

/* ERR_NOT_FOUND for one that is missing or unreadable. */
MUST_CHECK bool bucket_get_label(struct bucket *, const struct sha256 *label, struct blob *out, struct err *);
MUST_CHECK bool bucket_put_label(struct bucket *, const struct sha256 *label, const struct blob *,
                                 struct err *);

/* Whether its use would work. At most an empty object is left, by a server that ignores checksums. */
MUST_CHECK bool bucket_try(struct bucket *, struct err *);

/* Fails, with the cause, while it is left alone. */
MUST_CHECK bool bucket_check_rested(struct bucket *, struct err *);

struct bucket_figures {
    bool is_failing; /* its last request */
    int64_t requests, failures;
    int64_t files, bytes; /* that came or went whole */
    int64_t damaged;
};
struct bucket_figures bucket_figures(struct bucket *);
