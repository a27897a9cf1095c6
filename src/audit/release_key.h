/* Releases as the index of first deliveries names them. */
#pragma once

#include "model/dialect.h"

struct indexed_release {
    struct str key;  /* its purl, which ends in a bare "@" if the version is unknown */
    struct str stem; /* the purl of its name */
    const struct dialect *dialect;
    struct str name, version; /* only a bundled copy may lack a version */
};

/* It borrows from the key. ERR_MISMATCH for one that the index cannot have got from the log. */
MUST_CHECK bool release_of_key(struct arena *, struct str key, struct indexed_release *out, struct err *);

static inline struct str indexed_release_purl(const struct indexed_release *release)
{
    return release->version.len ? release->key : release->stem;
}
