/* Counts and durations that any thread adds to without a lock. A reader may see one a moment before another.
 */
#pragma once

#include "base/macros.h"

#include <stdatomic.h>

typedef _Atomic int64_t counter;

static inline void counter_add(counter *count, int64_t amount)
{
    atomic_fetch_add_explicit(count, amount, memory_order_relaxed);
}

int64_t monotonic_us(void);

#define HISTOGRAM_BOUNDS 15
extern const int64_t histogram_bounds_us[HISTOGRAM_BOUNDS];

/* Each duration is counted once: under the first bound that it does not pass, or else in the last bucket. */
struct histogram {
    counter buckets[HISTOGRAM_BOUNDS + 1];
    counter sum_us;
};

void histogram_add(struct histogram *, int64_t duration_us);
int64_t histogram_count(const struct histogram *);
