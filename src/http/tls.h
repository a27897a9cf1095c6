/* What all of the gate's TLS has in common. */
#pragma once

#include "base/arena.h"

#include <openssl/ssl.h>

DEFINE_AUTO(BIO *, BIO_free);
DEFINE_AUTO(EVP_PKEY *, EVP_PKEY_free);
DEFINE_AUTO(SSL *, SSL_free);
DEFINE_AUTO(SSL_CTX *, SSL_CTX_free);
DEFINE_AUTO(X509 *, X509_free);

/* Takes OpenSSL's reason for a failure, or else `fallback`. Returns false. */
bool tls_fail(struct err *, enum err_kind, const char *fallback);

/* For servers of HTTP/1.1. It has no certificate; each session is given its own. */
MUST_CHECK SSL_CTX *tls_context_new(struct err *);

/* A file of up to 1 MiB, however an editor saved it. */
MUST_CHECK BIO *pem_open(struct arena *, const char *path, struct err *);
MUST_CHECK EVP_PKEY *pem_read_key(const char *path, struct err *);

/* A host's address as a certificate has it; the size is 0 for a name. IPv6 may be in brackets. */
struct ip_bytes {
    unsigned char bytes[16];
    size_t size;
};
struct ip_bytes tls_ip_of(struct str host);
