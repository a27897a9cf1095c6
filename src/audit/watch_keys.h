/* Whether a key that a watcher trusts, or one that it handed over to, signed what the watcher was shown. */
#pragma once

#include "audit/keyring.h"
#include "audit/log_source.h"
#include "audit/watch_state.h"

struct watch_keys {
    struct keyring ring;
    handover_list learnt; /* beyond those of the state; they are still to be held to the tree */
    struct buf entries;   /* theirs, a line each */
};

/* Trusts the keys, and those that the state knows them to have handed over to. */
MUST_CHECK bool watch_keys_start(struct watch_keys *, const struct watch_state *,
                                 const struct verifier keys[], size_t count, struct err *);

/* Asks the source for hand-overs; if it lists none that help, its entries from `start` on are searched.
 * ERR_DENIED: no trusted key signed. Any other failure leaves that open. */
MUST_CHECK bool watch_keys_check(struct watch_keys *, struct log_source *, const struct sighting *,
                                 uint64_t start, struct err *);
