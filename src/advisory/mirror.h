/* The local copy of OSV's records, so that no look-up leaves the machine. A change to it moves the store's
 * cache_generation once it is committed. */
#pragma once

#include "model/advisory.h"
#include "store/store.h"

/* Adds the records in force for a normalised name, by id. It is quick, also while an import runs, and
 * quickest where there is no mirror. */
MUST_CHECK bool mirror_find(struct arena *, struct store *, const struct dialect *, struct str name,
                            advisory_list *out, struct err *);

struct mirror_state {
    int64_t records;     /* in force; 0 if there is no mirror of this ecosystem */
    int64_t newest_ms;   /* when the latest of them was modified */
    int64_t imported_ms; /* when an import or a refresh last succeeded */
};

/* It takes constant time. */
MUST_CHECK bool mirror_state(struct store *, const struct dialect *, struct mirror_state *out, struct err *);
/* "npm: 214,003 records, the newest 3h old; pypi: none", or how to get a mirror if there is none at all. */
MUST_CHECK bool mirror_describe(struct store *, int64_t now_ms, struct buf *, struct err *);
