/* Signed certificate timestamps (RFC 6962): a CT log's promise to publish a certificate. */
#pragma once

#include "trust/inquest.h"

#define SCTS_MAX 8

/* One that is embedded in the leaf must be from a known log, and none of those may be wrong. */
MUST_CHECK bool sct_verify(struct inquest *, const X509 *leaf, const X509 *issuer, struct err *);
