/* An anchor as OpenSSL holds it. Making one costs up to a few milliseconds, so it waits until it is needed.
 */
#pragma once

#include "trust/anchor.h"
#include "trust/certificate.h"

struct material {
    const struct trust_anchor *anchor;
    EVP_PKEY *key;       /* null for an authority */
    X509 *certificate;   /* an authority's first, which the rest of its chain has been found to vouch for */
    struct window valid; /* the anchor's, within that of each certificate */
};

MUST_CHECK struct material *material_new(const struct trust_anchor *, struct err *);
void material_free(struct material *);
DEFINE_AUTO(struct material *, material_free);
