/* RFC 3161 timestamps. */
#pragma once

#include "trust/inquest.h"

#define TIMESTAMP_MAX (64 * KIB)

/* Adds the time at which a trusted authority saw the signature. Certificates in the response play no part. */
MUST_CHECK bool timestamp_verify(struct inquest *, struct str response, struct str signature, struct err *);
