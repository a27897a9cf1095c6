/* How gates learn that what they keep in memory is out of date. On one machine, a counter of the data folder
 * moves. In a shared store the news is also part of the change's own transaction, and each gate asks for it.
 */
#pragma once

#include "store/store.h"

/* Commits the transaction. `news` may be NO_NEWS. */
MUST_CHECK bool news_commit(struct store *, struct db *, enum news, struct err *);

/* Afterwards the counters reflect all that was committed more than `age_ms` ago. ERR_UNAVAILABLE, within some
 * seconds, if the database cannot be reached. A store that is not shared needs no asking. */
MUST_CHECK bool news_hear(struct store *, int64_t age_ms, struct err *);
