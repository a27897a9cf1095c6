/* X.509 certificates. */
#pragma once

#include "trust/key.h"
#include "trust/window.h"

#include <openssl/x509v3.h>

#define CERTIFICATE_MAX (64 * KIB)

DEFINE_AUTO(X509 *, X509_free);

/* Also checks its key, and that its extensions are well formed. */
MUST_CHECK X509 *certificate_parse(struct str der, struct window *valid, struct err *);
/* Whether it states that extended key usage, such as XKU_CODE_SIGN, and may sign. */
bool certificate_is_for(X509 *, uint32_t usage);

MUST_CHECK bool asn1_time_ms(const ASN1_TIME *, int64_t *ms);
struct str asn1_bytes(const ASN1_STRING *);

struct name_text {
    char text[128];
};
struct name_text name_text(const X509_NAME *); /* "/O=acme/CN=builds" */
