#include "upstream/health.h"

#include "base/clock.h"
#include "base/thread.h"

void upstream_health_note(struct upstream_health *health, int64_t duration_us, const struct err *failure)
{
    int64_t now_ms = clock_now(&system_clock);
    histogram_add(&health->requests, duration_us);
    if (!failure) {
        health->succeeded_ms = now_ms;
        return;
    }
    counter_add(&health->failures, 1);
    LOCK(&health->mutex);
    health->last_failure = (struct upstream_failure){ now_ms, *failure };
}

struct upstream_failure upstream_last_failure(struct upstream_health *health)
{
    LOCK(&health->mutex);
    return health->last_failure;
}
