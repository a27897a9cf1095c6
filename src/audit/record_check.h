/* Checks that each record that an entry names is stored, and that each stored one has its digest. A thread
 * with a connection of its own hashes them, once each, while the caller reads the entries. */
#pragma once

#include "store/store.h"

struct record_check;

/* After the caller's snapshot `db` has begun: records are never removed, so the thread sees all of those. */
MUST_CHECK struct record_check *record_check_start(struct store *, struct db *, uint64_t log_size,
                                                   struct err *);
/* Stops the thread, if it is still at work. */
void record_check_free(struct record_check *);
DEFINE_AUTO(struct record_check *, record_check_free);

/* An empty digest names none. It remembers those that it has found, in up to 16 MiB. */
MUST_CHECK bool record_check_named(struct record_check *, struct str digest_hex, struct err *);
/* Waits until all are hashed. */
MUST_CHECK bool record_check_finish(struct record_check *, struct err *);
