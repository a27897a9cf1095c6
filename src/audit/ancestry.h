/* Why a sandbox got a release: which of its other deliveries depend on it. It searches upwards through the
 * index of first deliveries, so its cost does not grow with the size of the sandbox. */
#pragma once

#include "base/map.h"
#include "store/db.h"

/* Start with `{ db, arena, .kin.arena = arena }`. It remembers what holds for all sandboxes. */
struct ancestry {
    struct db *db;
    struct arena *arena;
    struct map kin; /* by purl */
    uint64_t searches;
};

/* Adds the purls of the sandbox's releases that name this one's package, with a range that it is in. */
MUST_CHECK bool ancestry_parents(struct ancestry *, struct arena *, struct str sandbox, struct str release,
                                 str_list *out, struct err *);
/* One way down to the release, which comes last, from one that has no parent. If all ways up end in a cycle,
 * it starts in one. */
MUST_CHECK bool ancestry_path(struct ancestry *, struct arena *, struct str sandbox, struct str release,
                              str_list *out, struct err *);
