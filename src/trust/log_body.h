/* What a Rekor entry records, in the same terms for each kind of entry. */
#pragma once

#include "trust/fields.h"

struct log_body {
    /* What the digest is of: the payload of a DSSE envelope, or else all that the signature covers. */
    bool hashes_payload;
    bool is_rekor_v2;
    struct digest digest;
    struct str signature;
    struct str verifier; /* a certificate or a key, in DER */
};

/* `kind_version` is the object beside the body, and must agree with it. */
struct log_body log_body_read(struct fields *, struct str body, struct str kind_version);
