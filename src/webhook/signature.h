/* The symmetric signatures of Standard Webhooks. */
#pragma once

#include "base/buf.h"

#define SIGNING_KEY_PREFIX "whsec_"
#define SIGNING_KEYS_MAX 2 /* the old one and the new one, during a rotation */
#define SIGNING_KEY_MIN 24
#define SIGNING_KEY_MAX 64

struct signing_keys {
    size_t count;
    struct signing_key {
        uint8_t bytes[SIGNING_KEY_MAX];
        size_t size;
    } items[SIGNING_KEYS_MAX];
};

/* Each is the prefix and base64, with white space between them. Errors never repeat the text. */
MUST_CHECK bool signing_keys_parse(struct str text, struct signing_keys *out, struct err *);

/* The value of the header webhook-signature, which has one for each key. */
MUST_CHECK bool signature_make(struct arena *, const struct signing_keys *, struct str id,
                               struct str timestamp, struct str body, struct str *out, struct err *);
