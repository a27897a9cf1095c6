/* Signed requests for the objects under one prefix of one S3 bucket. They go to the configured endpoint
 * alone: no redirect is followed, and no other service is asked for a key. */
#pragma once

#include "base/hash.h"
#include "base/url.h"
#include "upstream/fetch.h"
#include "upstream/s3_key.h"

#define S3_OBJECT_MAX ((int64_t)5000 * 1000 * 1000) /* that one PUT can carry */

struct transfers;

struct s3_config {
    const char *name; /* "s3://BUCKET/PREFIX"; null if there is no bucket */
    struct url url;   /* of the prefix; its text ends in a slash */
    const char *region, *ca_file;
    struct s3_key key;              /* as it was at the start */
    const char *key_file, *profile; /* if set, read for each request, so that the key can be renewed */
    int64_t timeout_ms;             /* for a request, beside the time that its size allows */
};

/* An object's bytes: those of a file or, with an `fd` of -1, of a text. */
struct s3_body {
    int fd;
    struct buf *text;
};

struct s3_request {
    enum {
        S3_GET,
        S3_HEAD,
        S3_PUT,
    } method;
    const char *object; /* below the prefix, and needing no escapes */
    struct s3_body body;
    int64_t size;         /* of a PUT; for a GET, the most that is taken */
    struct sha256 sha256; /* of a PUT */
    struct meter meter;   /* of a GET */
    bool is_trial;        /* a PUT with a wrong checksum, which shows whether one would be allowed */
};

/* Gives the object's size. ERR_NOT_FOUND if there is none, ERR_MISMATCH if it is larger than is taken, and
 * ERR_UPSTREAM for every fault of the bucket or the key. A passing fault is tried once more. */
MUST_CHECK bool s3_perform(struct transfers *, const struct s3_config *, const struct s3_request *,
                           int64_t *size, struct err *);

/* Fails if this libcurl cannot sign them. */
MUST_CHECK bool s3_check_library(struct err *);
