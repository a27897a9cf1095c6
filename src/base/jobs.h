/* Shared work on a bounded pool of threads. Jobs with one key run once, however many wait for them, and a
 * job goes on when its waiters give up. A job must never wait for another. */
#pragma once

#include "base/arena.h"

struct job_kind {
    size_t data_size;
    /* `data` holds the inputs and receives the results. */
    bool (*run)(void *data, struct arena *, struct err *);
    void (*release)(void *data);
};

struct job;

/* Its data starts zeroed, and is released with the job whether or not it ran. */
MUST_CHECK struct job *job_new(const struct job_kind *, struct str key, struct err *);
void *job_data(struct job *);
struct arena *job_arena(struct job *);
void job_release(struct job *);
DEFINE_AUTO(struct job *, job_release);

struct jobs;

MUST_CHECK struct jobs *jobs_new(size_t thread_limit, struct err *);
/* Waits for the jobs that were started. */
void jobs_free(struct jobs *);

/* Starts `*job`, or replaces it by the unfinished job with the same key, and waits for the outcome. The
 * results are shared, so they are read-only. ERR_PENDING once monotonic_ms() reaches the deadline. */
MUST_CHECK bool jobs_await(struct jobs *, struct job **job, int64_t deadline_ms, struct err *);
