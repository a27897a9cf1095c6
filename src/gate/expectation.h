/* Whether a client can take a stripped copy. Other bytes than it expects cost it a minute of retries, and end
 * in an error that explains nothing, so the gate refuses at once where it can tell. */
#pragma once

#include "gate/passage.h"

/* After a listing, which was judged at that epoch of the gate. */
void expectation_note_listing(const struct passage *, int64_t judged_epoch);

/* For a file that is allowed; it may refuse it. A client that is told to retry is told once. One that had no
 * listing goes by a lockfile, which may pin the copy that another gate made. */
void expectation_check(struct passage *);
