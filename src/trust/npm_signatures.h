/* An npm registry's own signatures of a release. */
#pragma once

#include "trust/inquest.h"
#include "trust/verify.h"

#define NPM_SIGNATURES_MAX 16

/* Each under a known key must be right. `verified` counts those. */
MUST_CHECK bool npm_signatures_verify(struct inquest *, const struct artifact *, struct str signatures,
                                      struct str integrity, size_t *verified, struct err *);
