/* Verifies evidence, from nothing but trusted keys. Every fault is ERR_MISMATCH, and names what is damaged.
 */
#pragma once

#include "audit/evidence.h"
#include "audit/keyring.h"

/* What has been proved. */
struct findings {
    struct checkpoint head;
    struct verifier signer; /* of the head; evidence_verify alone knows it */
    bool is_closed, gate_entries_are_bound;
    bool sbom_is_sealed, sbom_was_rendered;
    size_t components;
    int64_t refusals;
};

/* The ring starts with the keys that the reader trusts, and gains those that they handed over to and,
 * once all is well, those that handed over to them. Entries that do not end with a `close` pass only if
 * `partial`. */
MUST_CHECK bool evidence_verify(const struct evidence *, struct keyring *, bool partial, struct findings *out,
                                struct err *);
/* All of that but the signatures. */
MUST_CHECK bool evidence_check_contents(const struct evidence *, const struct checkpoint *head, bool partial,
                                        struct findings *out, struct err *);

/* For verified evidence: whether its tree starts with the saved one. ERR_NOT_FOUND if its proofs cannot tell.
 */
MUST_CHECK bool evidence_check_continues(const struct evidence *, const struct checkpoint *head,
                                         const struct checkpoint *saved, struct err *);
