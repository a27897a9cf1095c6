/* What signatures and attestations prove about one file. All its texts are outside text. */
#pragma once

#include "base/buf.h"

#define PROVENANCE_TEXT_MAX ((size_t)300) /* of each text */

enum proof {
    PROOF_NONE,
    PROOF_UNKNOWN_ROOT, /* from a key, log or authority that the trust root lacks; counts as none */
    PROOF_INVALID,
    PROOF_VERIFIED,
};

const char *proof_word(enum proof); /* "none", "unknown-root", "invalid", "verified" */

/* Who built a file, by the signing certificate. Any of these may be empty. */
struct builder {
    struct str source;    /* the repository, as source_normalize gives it */
    struct str source_id; /* the forge's number for that, which outlasts a change of name */
    struct str workflow;  /* its file in the repository: ".github/workflows/release.yml" */
    struct str ref, commit;
    struct str identity, issuer; /* the certificate's subject name, and who vouched for that */
};

struct provenance {
    enum proof attestation; /* verified only if a certificate's holder attests to these very bytes */
    enum proof signature;   /* the registry's own */
    struct str reason;      /* why one of them is invalid, or which root is unknown */
    /* Set if the attestation is verified; and if a log or a timestamp authority is unknown, but all else is
     * right and a known authority issued the certificate. */
    bool has_builder;
    struct builder builder;
};

static inline bool provenance_is_invalid(const struct provenance *provenance)
{
    return provenance->attestation == PROOF_INVALID || provenance->signature == PROOF_INVALID;
}

static inline bool provenance_has_unknown_root(const struct provenance *provenance)
{
    return provenance->attestation == PROOF_UNKNOWN_ROOT || provenance->signature == PROOF_UNKNOWN_ROOT;
}

/* The few short members that a log entry and `check` show. An unknown root counts as none there. */
void provenance_emit_outcome(struct buf *, const struct provenance *, bool is_signed);

/* JSON members, and the object that has them. Reading may borrow from the text. */
void provenance_emit(struct buf *, const struct provenance *);
MUST_CHECK bool provenance_read(struct arena *, struct str object, struct provenance *out, struct err *);
