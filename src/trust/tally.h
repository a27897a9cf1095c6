/* What the attestations of one document come to. */
#pragma once

#include "trust/sigstore.h"

#define ATTESTATION_COUNT_MAX 16

struct tally {
    struct fields fields; /* its arena is for scratch */
    const struct trust *trust;
    const struct artifact *artifact;
    struct demands demands;
    const char *format;
    size_t count;
    struct provenance found;
};

/* Verifies a bundle that was read through the tally's fields. Unless it `vouches` for the file, it can only
 * spoil the whole. */
MUST_CHECK bool tally_add(struct tally *, const struct bundle *, bool vouches, struct identity *,
                          struct err *);

/* Each goes through the root object of one kind of document, and fails if any of it is invalid. */
typedef bool tally_reader(struct tally *, struct str root, struct err *);
MUST_CHECK tally_reader tally_npm, tally_pep740, tally_bundle;
