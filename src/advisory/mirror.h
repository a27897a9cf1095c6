/* The local copy of OSV's records, so that no look-up leaves the machine. A change to it moves the store's
 * cache_generation once it is committed. */
#pragma once

#include "model/advisory.h"
#include "store/store.h"

/* Adds the records in force for a normalised name, by id. It is quick, also while an import runs, and
 * quickest where there is no mirror. */
MUST_CHECK bool mirror_find(struct arena *, struct store *, const struct dialect *, struct str name,
                            advisory_list *out, struct err *);

/* A record as it concerns one of its packages. One that is withdrawn has no package, and no `affected`. */
struct mirror_entry {
    struct advisory advisory;
    const struct dialect *dialect;
    struct str name;
    int64_t modified_ms;
    bool is_withdrawn;
};

typedef LIST(struct mirror_entry) mirror_entry_list;

/* Adds the record with this id, in any case, or else those that have it as an alias. */
MUST_CHECK bool mirror_find_id(struct arena *, struct store *, struct str id, mirror_entry_list *out,
                               struct err *);
/* mirror_find, with all that is known of each record. */
MUST_CHECK bool mirror_find_entries(struct arena *, struct store *, const struct dialect *, struct str name,
                                    mirror_entry_list *out, struct err *);

#define MIRROR_DIALECT_COUNT 2
extern const struct dialect *const mirror_dialects[MIRROR_DIALECT_COUNT];

struct mirror_state {
    int64_t records;     /* in force; 0 if there is no mirror of this ecosystem */
    int64_t newest_ms;   /* when the latest of them was modified */
    int64_t imported_ms; /* when an import or a refresh last succeeded */
};

/* Whether either time is over a week ago. */
bool mirror_is_stale(int64_t newest_ms, int64_t imported_ms, int64_t now_ms);

/* It takes constant time. */
MUST_CHECK bool mirror_state(struct store *, const struct dialect *, struct mirror_state *out, struct err *);
/* "npm: 214,003 records, the newest 3h old; pypi: none", or how to get a mirror if there is none at all. */
MUST_CHECK bool mirror_describe(struct store *, int64_t now_ms, struct buf *, struct err *);
