/* The key that signs requests to S3. Faults are ERR_INVALID, and never repeat what was read. */
#pragma once

#include "base/arena.h"

/* Each ends in a NUL. Only a temporary key has a token. */
struct s3_key {
    struct str id, secret, token;
};

MUST_CHECK bool s3_key_from_environment(struct arena *, struct s3_key *out, struct err *);
/* From a file in the form of ~/.aws/credentials. */
MUST_CHECK bool s3_key_from_file(struct arena *, const char *path, const char *profile, struct s3_key *out,
                                 struct err *);
