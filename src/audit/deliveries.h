/* Which releases the log says were delivered, and when last. So that nobody need read a long log for that,
 * its older entries are summed up in the store, a row for each release. */
#pragma once

#include "audit/release_key.h"
#include "store/store.h"

struct delivered_release {
    struct indexed_release release;
    int64_t last_ms;
};

typedef LIST(struct delivered_release *) delivered_release_list;

/* Adds each once, in the order of first delivery. A sandbox that does not exist is ERR_NOT_FOUND. */
MUST_CHECK bool deliveries_to_sandbox(struct arena *, struct store *, struct str sandbox,
                                      delivered_release_list *out, struct err *);
/* Adds those to any sandbox, in no order. One may come twice, with two times. */
MUST_CHECK bool deliveries_to_anybody(struct arena *, struct store *, delivered_release_list *out,
                                      struct err *);

/* Sums up one batch of new entries, if there are enough to be worth a commit. Any number of processes may. */
MUST_CHECK bool deliveries_sum_up(struct store *, struct err *);
