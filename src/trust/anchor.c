#include "trust/anchor.h"

#include "base/encoding.h"
#include "base/text.h"

#define ID_BYTES_SHOWN_MAX 64

static const struct {
    const char *word, *noun;
} kinds[] = {
    [ANCHOR_CERTIFICATE_AUTHORITY] = { "certificate-authority", "certificate authority" },
    [ANCHOR_TIMESTAMP_AUTHORITY] = { "timestamp-authority", "timestamp authority" },
    [ANCHOR_LOG] = { "log", "transparency log" },
    [ANCHOR_CT_LOG] = { "ct-log", "CT log" },
    [ANCHOR_NPM_SIGNATURES] = { "npm-signatures", "npm signing key" },
    [ANCHOR_NPM_ATTESTATIONS] = { "npm-attestations", "npm attestation key" },
};

const char *anchor_kind_word(enum anchor_kind kind)
{
    return kinds[kind].word;
}

const char *anchor_kind_noun(enum anchor_kind kind)
{
    return kinds[kind].noun;
}

struct id_text anchor_id_text(enum anchor_kind kind, struct str id)
{
    struct id_text out = { "" };
    struct buf text = buf_fixed(out.text, sizeof out.text);
    if (anchor_is_npm_key(kind))
        buf_add(&text, utf8_head(id, sizeof out.text - 1));
    else
        buf_add_base64(&text, id.ptr, MIN(id.len, ID_BYTES_SHOWN_MAX));
    return out;
}
