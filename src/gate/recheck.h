/* Keeps the review queue true to the policy: each pending case is judged again after a change, and once an
 * hour. It goes by the listings that the gate has. */
#pragma once

#include "gate/parts.h"

/* Call a few times a second, from one thread. The work is a job's. */
void recheck_if_due(struct gate *);
/* For a case that may have been filed under a policy that has gone. */
void recheck_soon(struct gate *);
