/* The sandboxes that have called lately, so that a request costs no query. What is remembered holds until
 * any process changes a sandbox, and for a second at most. */
#pragma once

#include "gate/judgement.h"

#include "gate/parts.h"

MUST_CHECK struct roster *roster_new(struct err *);
void roster_free(struct roster *);
void roster_forget_idle(struct roster *);

/* Gives the caller the mandate that is in force now. */
MUST_CHECK bool caller_renew(struct gate *, struct caller *, struct err *);

/* True the first time that a sandbox meets this hold, which should then be logged. */
bool occupant_meets_hold(struct occupant *, const struct sha256 *hold);
void occupant_forget_hold(struct occupant *, const struct sha256 *hold);

/* The gate's epoch as of the last listing of a package that a sandbox got. It is kept while there is room. */
bool occupant_note_listing(struct occupant *, const struct sha256 *package, int64_t epoch);
bool occupant_listing_epoch(struct occupant *, const struct sha256 *package, int64_t *epoch);

/* npm resolves a whole tree before it downloads, so it meets a refused name before the parent whose download
 * would give the path. The first lead to each name is kept, while there is room, for that refusal to repeat.
 */
bool occupant_note_lead(struct occupant *, const struct lead *);
/* Empty if there is none; it lasts as long as the occupant. */
str_list occupant_path_to(struct occupant *, struct str culprit);

/* What hosts_note_ca recorded, or nothing. It is read once, and lasts as long as the occupant. */
MUST_CHECK bool occupant_ca_hosts(struct gate *, struct occupant *, struct str *out, struct err *);
