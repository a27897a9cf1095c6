/* The sandboxes that have called lately, so that a request costs no query. What is remembered holds until
 * any process changes a sandbox, and for a second at most. */
#pragma once

#include "gate/parts.h"

MUST_CHECK struct roster *roster_new(struct err *);
void roster_free(struct roster *);
void roster_forget_idle(struct roster *);

/* True the first time that a sandbox meets this hold, which should then be logged. */
bool occupant_meets_hold(struct occupant *, const struct sha256 *hold);
void occupant_forget_hold(struct occupant *, const struct sha256 *hold);
