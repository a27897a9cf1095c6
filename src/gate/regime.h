/* The policy that is in force: the last good reading of the files, and the orders. A request holds one
 * mandate from start to end, so it never sees half of a change. */
#pragma once

#include "gate/mandate.h"
#include "gate/parts.h"

/* Logs the configuration's profiles. */
MUST_CHECK struct regime *regime_new(struct gate *, struct err *);
void regime_free(struct regime *);

/* Gives the caller a reference. An empty name is the default profile's. */
MUST_CHECK struct mandate *regime_mandate(struct regime *, struct str profile, struct err *);
MUST_CHECK struct mandate *regime_mandate_for(struct regime *, struct charter, struct err *);
/* One that no request is ever given. */
MUST_CHECK struct mandate *regime_mandate_of_candidate(struct regime *, const struct candidate *,
                                                       struct err *);
/* Gives the caller a reference. */
struct rulebook *regime_rulebook(struct regime *);
bool regime_is_current(struct regime *, const struct mandate *);
/* Moves whenever the mandates are replaced. */
int64_t regime_generation(const struct regime *);

/* Call a few times a second. Files are read again once two calls have found them changed and alike, since an
 * editor may be half way through. */
void regime_poll(struct regime *);
/* Reads them now. */
void regime_reload(struct regime *);
/* Whether the files are broken, so that an earlier reading of them is in force. */
bool regime_is_behind(const struct regime *);
