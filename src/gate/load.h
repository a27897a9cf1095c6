/* Gets a package from memory, the cache or its upstream, in that order, with one fetch however many wait. */
#pragma once

#include "gate/package.h"
#include "gate/parts.h"

/* `AUTO(loaded_release) struct loaded loaded = { 0 };` */
struct loaded {
    struct package *package;
    enum freshness {
        STALE, /* due for revalidation, and the upstream is down or slow */
        CURRENT,
        JUST_CONFIRMED, /* by a fetch that this request waited for */
    } freshness;
};
void loaded_release_p(struct loaded *);

/* ERR_UNAVAILABLE if no upstream has the name. */
MUST_CHECK bool subject_find(const struct gate *, const struct ecosystem *, struct str name,
                             struct subject *out, struct err *);

/* True if it is in memory and not due, so that no one has to wait. */
bool load_at_hand(struct gate *, const struct subject *, struct loaded *);

/* However old it is. ERR_NOT_FOUND if it is neither in memory nor in the cache. */
MUST_CHECK bool load_cached(struct gate *, const struct subject *, int64_t deadline_ms, struct loaded *,
                            struct err *);

enum urgency {
    LOAD_USUAL,
    LOAD_REFRESH, /* ask the upstream before that is due, as far as the name's allowance of refreshes goes */
    LOAD_HASTY, /* the upstream has just kept us waiting, so hardly wait for it if a cached listing will do */
};

MUST_CHECK bool load_package(struct gate *, const struct subject *, enum urgency, int64_t deadline_ms,
                             struct loaded *, struct err *);

/* Has the upstream confirm what is loaded, or fails. A name that has used up its allowance of such refreshes
 * was confirmed seconds ago, and is left as it is. */
MUST_CHECK bool load_anew(struct gate *, const struct subject *, int64_t deadline_ms, struct loaded *,
                          struct err *);
