/* How one upstream has answered since the process started. A request fails if it gets no whole answer, or a
 * 401, 403, 429 or 5xx; a 404 is an answer. Safe between threads. */
#pragma once

#include "base/err.h"
#include "base/measure.h"

#include <pthread.h>

struct upstream_health {
    struct histogram requests; /* histogram_count says how many */
    counter failures, bytes;
    _Atomic int64_t succeeded_ms; /* wall time; 0 for never */

    pthread_mutex_t mutex;
    struct upstream_failure {
        int64_t time_ms; /* 0 for never */
        struct err cause;
    } last_failure;
};

struct fetcher;
struct upstream_health *fetcher_health(struct fetcher *);

/* `failure` is null for a success. */
void upstream_health_note(struct upstream_health *, int64_t duration_us, const struct err *failure);
struct upstream_failure upstream_last_failure(struct upstream_health *);
