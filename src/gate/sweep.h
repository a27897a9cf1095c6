/* Holds what was delivered to the mirror's records of malware, and logs the alerts that are due. It goes by
 * the names that were delivered, so the size of the mirror does not matter. Any process may sweep at any
 * time. */
#pragma once

#include "audit/alerts.h"
#include "audit/recall.h"
#include "model/advisory.h"

enum sweep_reach {
    SWEEP_NEWS, /* the deliveries since the last sweep, or all if the mirror has changed since then */
    SWEEP_ALL,
};

/* The observer also hears of each name, with nothing left to index. */
MUST_CHECK bool sweep_for_malware(struct audit *, enum sweep_reach, const struct catch_up_observer *,
                                  struct err *);

/* A bundled copy that gives no version may be any. */
static inline bool advisory_may_affect(const struct advisory *advisory, const struct indexed_release *release)
{
    return !release->version.len || advisory_affects(advisory, release->version);
}

/* "MAL-1 says that pkg:npm/a@1.0.0 is malware, and 2 sandboxes received it; run `sandgate who MAL-1`" */
void buf_add_alert(struct buf *, const struct alert *);
