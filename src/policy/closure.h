/* What entries reach beyond their own names: the dependencies of allowed packages, and the releases that a
 * `tree=pinned` waiver extends to. It is filled by tasks of an atlas, and does not change afterwards. */
#pragma once

#include "policy/atlas.h"

#define PINNED_RELEASES_MAX 32 /* of a waiver with a range, the newest whose pins are followed */

struct member {
    struct str name;
    /* One way by which it is reached: as a root, or as a need of a release of another member. */
    const struct entry *entry;
    const struct member *parent;
    struct str parent_version;
    pinned_list pinned;
};

struct closure {
    struct arena *arena; /* its own, which outlasts the atlas */
    struct map members;  /* by name */
    bool has_fault;      /* so a name that is missing may belong to it all the same */
    struct err fault;
};

/* `roots` are all `allow` entries, or all waivers with `tree=pinned`, each for one name of the ecosystem;
 * those that have expired are left out. The atlas must take every name to be in the closure already. The
 * closure borrows the entries. */
MUST_CHECK struct closure_search *closure_start(struct closure *, struct atlas *, const struct ecosystem *,
                                                const entry_list *roots, struct err *);

/* Adds the needs of the releases that clients fall back to, which a hijacked one may have dropped. Call
 * whenever the atlas's tasks have all run, until it is complete. */
MUST_CHECK bool closure_extend(struct closure_search *, struct err *);
bool closure_is_complete(const struct closure_search *);
