/* What the log has for a recent period, over time: the rollup's figures, and those of the entries beyond it.
 */
#pragma once

#include "audit/figures.h"
#include "base/clock.h"
#include "store/store.h"

#define ACTIVITY_PERIOD_MAX_MS (366 * DAY_MS)
#define ACTIVITY_TAIL_MAX 32768 /* entries that are read from the log */
#define ACTIVITY_TOP 10

struct bucket {
    int64_t start_ms;
    int64_t amounts[MEASURE_COUNT];
};

struct refused {
    struct str rule;
    struct str package; /* a purl without a version; empty in the ranking of rules */
    int64_t count;
};

/* Most refused first. */
struct ranking {
    struct refused items[ACTIVITY_TOP];
    size_t count;
};

struct activity {
    int64_t bucket_ms;
    struct bucket total, *buckets;
    size_t bucket_count;
    struct ranking packages, rules;
    int64_t uncounted; /* entries between the rollup's end and those that were read */
};

/* The period is widened to whole buckets, in UTC. */
MUST_CHECK bool activity_read(struct store *, struct arena *, int64_t since_ms, int64_t now_ms,
                              struct activity *out, struct err *);
