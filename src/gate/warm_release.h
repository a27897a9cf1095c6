/* One release's share of warming the cache. For a thread that may wait for walks' errands and for fetches. */
#pragma once

#include "gate/warm.h"

struct warm_target {
    const struct ecosystem *ecosystem;
    struct sbom_item release; /* without a file's name or hash, it stands for all its files */
    const str_list *platforms;
    struct str profile, replay; /* as in the plan */
    bool is_needed;             /* an install fails without it */
};

struct warm_result {
    warm_outcome_list outcomes;
    bool has_learned; /* something that may change a tree */
};

MUST_CHECK bool warm_release(struct gate *, struct arena *, const struct warm_target *,
                             struct warm_result *out, struct err *);
