/* The Sigstore check of one bundle: all of it but what the statement says. */
#pragma once

#include "trust/identity.h"
#include "trust/inquest.h"
#include "trust/verify.h"

/* `key` is the DER of a key that must have signed. If it is empty, the signer has a certificate, whose holder
 * goes into `identity`, or one of npm's keys. Success proves nothing while the inquest notes something
 * unknown. */
MUST_CHECK bool sigstore_verify(struct inquest *, const struct bundle *, const struct artifact *,
                                struct str key, struct identity *identity, struct err *);
