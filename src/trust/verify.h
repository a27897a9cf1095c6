/* Verifies what a registry serves about one file, offline. Evidence that is malformed or wrong is an outcome,
 * with its reason; only a lack of memory, or an unusable key in the trust root, fails. */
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

/* What someone who checks a file by hand may add. */
struct demands {
    struct str ecosystem; /* "npm" or "pypi", if the artifact has a name */
    struct str key;       /* the DER of the plain key that must have signed a bundle; may be empty */
    struct str source, identity, issuer; /* that each builder must have; any may be empty */
};

/* Takes either of those documents or a Sigstore bundle, and says in `format` which it was. Names that the
 * artifact lacks are not compared. An outcome of none has a reason too. */
MUST_CHECK bool verify_document(struct arena *, const struct trust *, const struct artifact *,
                                const struct demands *, struct str document, const char **format,
                                struct provenance *, struct err *);
/* A public key in PEM, as `demands` wants it. */
MUST_CHECK bool verify_read_key(struct arena *, struct str pem, struct str *der, struct err *);
