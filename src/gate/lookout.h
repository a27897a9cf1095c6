/* A gate's thread that sweeps for malware among past deliveries each second, and tells the operator of each
 * new alert, whichever process logged it. It also completes the index of deliveries after an upgrade, and
 * keeps the rollup up with the log. */
#pragma once

#include "audit/audit.h"

struct lookout;

MUST_CHECK struct lookout *lookout_start(struct audit *, struct err *);
/* It takes a last look, if that is quick. */
void lookout_stop(struct lookout *);
