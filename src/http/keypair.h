/* The operator's certificate and key for a listener. Safe to share between threads. */
#pragma once

#include "base/buf.h"

#include <openssl/types.h>

/* PEM files: the certificate followed by its chain, and the key, which may be in the same file. The paths
 * must outlive the pair. Every fault is ERR_INVALID. */
MUST_CHECK struct keypair *keypair_open(const char *certificate_path, const char *key_path, struct err *);
void keypair_free(struct keypair *);
DEFINE_AUTO(struct keypair *, keypair_free);

/* For connections from now on. If the files are broken, what was read before stays. */
MUST_CHECK bool keypair_reload(struct keypair *, struct err *);
MUST_CHECK bool keypair_dress(struct keypair *, SSL *session, struct err *);
bool keypair_covers(struct keypair *, struct str name);
/* Adds a host that the certificate is good for: the numeric `address` if it is, or if it has no exact name.
 */
void keypair_add_host(struct keypair *, const char *address, struct buf *out);
