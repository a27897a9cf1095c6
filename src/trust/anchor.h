/* One thing that is trusted for a time: an authority, a log, or a registry's key. */
#pragma once

#include "trust/window.h"

enum anchor_kind {
    ANCHOR_CERTIFICATE_AUTHORITY,
    ANCHOR_TIMESTAMP_AUTHORITY,
    ANCHOR_LOG,
    ANCHOR_CT_LOG,
    ANCHOR_NPM_SIGNATURES,
    ANCHOR_NPM_ATTESTATIONS,
};
#define ANCHOR_KINDS (ANCHOR_NPM_ATTESTATIONS + 1)

struct trust_anchor {
    enum anchor_kind kind;
    /* What tells it from others of its kind: a log's id, the SHA-256 of an authority's first certificate, or
     * the label of an npm key. */
    struct str id;
    struct str url;           /* may be empty */
    struct str checkpoint_id; /* of a log whose checkpoints do not go by the start of its id */
    str_list der;             /* one key, or a chain of certificates with the root last */
    struct window valid;
    bool is_shipped;
    size_t line; /* in the file that it came from */
};

const char *anchor_kind_word(enum anchor_kind); /* "certificate-authority" */
const char *anchor_kind_noun(enum anchor_kind); /* "certificate authority" */

static inline bool anchor_is_authority(enum anchor_kind kind)
{
    return kind <= ANCHOR_TIMESTAMP_AUTHORITY;
}

static inline bool anchor_is_npm_key(enum anchor_kind kind)
{
    return kind >= ANCHOR_NPM_SIGNATURES;
}

/* An id for people: an npm key's label, or else base64. A long one is cut. */
struct id_text {
    char text[100];
};
struct id_text anchor_id_text(enum anchor_kind, struct str id);
