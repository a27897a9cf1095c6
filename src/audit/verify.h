/* Checks the whole log, trusting only the given public keys. */
#pragma once

#include "audit/keyring.h"
#include "store/store.h"

struct saved_checkpoint {
    const char *name;
    struct str note;
};

struct verification {
    const struct verifier *keys; /* any one of the keys that the log has had is enough */
    size_t key_count;
    const struct key_term *terms; /* of those keys that were given with one */
    size_t term_count;
    const struct saved_checkpoint *saved; /* the log must continue each of them */
    size_t saved_count;
    bool all_sboms; /* however long the log is */
};

static inline bool verification_trust(const struct verification *trusted, struct keyring *ring,
                                      struct err *err)
{
    if (!keyring_trust(ring, trusted->keys, trusted->key_count, err))
        return false;
    keyring_limit(ring, trusted->terms, trusted->term_count);
    return true;
}

/* Every sealed SBOM is held to its digest. Rendering it again costs many times as much, so only a log of up
 * to this many entries gets that unasked. */
#define SBOMS_RENDERED_UP_TO 50000

static inline bool verification_renders_sboms(const struct verification *asked, const struct checkpoint *head)
{
    return asked->all_sboms || head->size <= SBOMS_RENDERED_UP_TO;
}

/* Rebuilds the tree from the entries and holds it to the signed head, the anchor and the saved checkpoints;
 * holds the stored columns, sandboxes, orders, named records and sealed SBOMs to the entries. Any fault of
 * the log is ERR_MISMATCH. */
MUST_CHECK bool log_verify(struct store *, const struct verification *, struct checkpoint *head,
                           struct err *);
