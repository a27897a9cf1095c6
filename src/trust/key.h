/* Public keys: ECDSA on P-256, P-384 or P-521, Ed25519, and RSA of 2048 to 8192 bits. Like the rest of this
 * layer's insides, these may leave errors in OpenSSL's queue, which the entry points empty. */
#pragma once

#include "base/hash.h"

#include <openssl/evp.h>

DEFINE_AUTO(EVP_PKEY *, EVP_PKEY_free);

/* SubjectPublicKeyInfo in DER, or PKCS #1 as old CT logs have it. */
MUST_CHECK EVP_PKEY *key_parse(struct str der, struct err *);
MUST_CHECK bool key_check(const EVP_PKEY *, struct err *); /* accepts NULL, and refuses it */
bool key_is_p256(const EVP_PKEY *);

MUST_CHECK bool key_signed(EVP_PKEY *, struct str message, struct str signature);
/* Never true for Ed25519, which needs the message. */
MUST_CHECK bool key_signed_digest(EVP_PKEY *, const struct digest *, struct str signature);

/* The DER in the first block of a PEM text. */
MUST_CHECK bool pem_decode(struct arena *, struct str text, struct str *der, struct err *);
