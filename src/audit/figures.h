/* What entries count for, summed by the hour. */
#pragma once

#include "audit/gist.h"
#include "base/map.h"
#include "store/rollup_rows.h"

/* The rollup stores these numbers. */
enum measure {
    MEASURE_DELIVERIES,
    MEASURE_BYTES,
    MEASURE_REFUSALS, /* whose subject is "RULE", or "RULE PURL" without a version */
    MEASURE_HOLDS,
    MEASURE_SANDBOXES,
    MEASURE_COUNT,
};

/* Start with `{ .sums.arena = arena }`. The values are `struct figure_row`. */
struct figures {
    struct map sums;
};

MUST_CHECK bool figures_add(struct figures *, struct str kind, const struct gist *, struct err *);
