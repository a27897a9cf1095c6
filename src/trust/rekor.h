/* That a transparency log, Rekor v1 or v2, holds an entry. */
#pragma once

#include "trust/inquest.h"

/* Checks the promise and the proof, whichever it has, and adds the time of the promise. An entry without one
 * is dated by the times that the inquest has already. */
MUST_CHECK bool rekor_verify(struct inquest *, const struct tlog_entry *, struct err *);
