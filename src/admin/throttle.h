/* Counts wrong tokens by the address that they come from, in a fixed amount of memory. Addresses that share a
 * slot share an allowance, so it must only ever slow a caller down, never shut one out. Safe to share between
 * threads; times are monotonic. */
#pragma once

#include "base/clock.h"
#include "base/ip.h"

#define THROTTLE_ALLOWANCE 10 /* failures at once */
#define THROTTLE_REFILL_S 6   /* and then one in this long */

struct throttle;

MUST_CHECK struct throttle *throttle_new(struct arena *, struct err *);

bool throttle_is_spent(struct throttle *, struct ip, int64_t now_ms);
void throttle_charge(struct throttle *, struct ip, int64_t now_ms);
/* Whether that wrong token was met lately; either way it is now. */
bool throttle_has_met(struct throttle *, struct str token);
