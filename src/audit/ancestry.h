/* Why a sandbox got a release: which of its other deliveries depend on it. It searches upwards through the
 * index of first deliveries, so its cost does not grow with the size of the sandbox. Only where that
 * meets a Python marker or extra does it read the whole sandbox, and ask graph.h. */
#pragma once

#include "base/map.h"
#include "store/db.h"

/* Start with `{ db, arena, .kin.arena = arena }`. It remembers what holds for all sandboxes. */
struct ancestry {
    struct db *db;
    struct arena *arena;
    struct map kin; /* by purl */
    uint64_t searches;
    bool is_in_doubt;
};

struct descent {
    str_list parents; /* the purls of those that name its package, with a range that it is in */
    str_list path;    /* one way from a root down to the release, which comes last */
};

MUST_CHECK bool ancestry_trace(struct ancestry *, struct arena *, struct str sandbox, struct str release,
                               struct descent *out, struct err *);
