/* Verifies what a registry serves about one file, offline. Evidence that is malformed or wrong is an outcome,
 * with its reason; only a lack of memory fails. */
#pragma once

#include "model/facts.h"
#include "model/provenance.h"
#include "trust/trust.h"

#define ATTESTATIONS_MAX (4 * MIB)

/* The file that the evidence must be about. */
struct artifact {
    struct str name, version, file_name;
    struct digest digests[2]; /* the second may be DIGEST_NONE */
    struct date published;
};

/* `signatures` is the JSON of dist.signatures, and `integrity` the text of dist.integrity. Sets `signature`,
 * and `reason` if there is one. */
MUST_CHECK bool verify_npm_signatures(struct arena *, const struct trust *, const struct artifact *,
                                      struct str signatures, struct str integrity, struct provenance *,
                                      struct err *);

/* Each takes the whole document as it was served, and sets `attestation` and the builder. It sets `reason`
 * too, unless that already tells of something invalid. One invalid attestation spoils the whole. */
MUST_CHECK bool verify_npm_attestations(struct arena *, const struct trust *, const struct artifact *,
                                        struct str document, struct provenance *, struct err *);
MUST_CHECK bool verify_pep740(struct arena *, const struct trust *, const struct artifact *,
                              struct str document, struct provenance *, struct err *);
