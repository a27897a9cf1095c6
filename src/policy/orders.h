/* Orders: the entries that commands keep in the data folder rather than in a file. `deny` and `freeze` hold
 * in every profile, and a grant in one. audit/events.h gives and lifts them. */
#pragma once

#include "policy/allowlist.h"
#include "store/store.h"

/* Those in force for a profile. One that cannot be read fails them all. */
MUST_CHECK const struct allowlist *orders_load(struct arena *, struct store *, struct str profile,
                                               struct err *);

/* A number that moves whenever an order is given or lifted. It is cheap, and no hint: it is in the database.
 */
MUST_CHECK bool orders_revision(struct store *, int64_t *out, struct err *);
