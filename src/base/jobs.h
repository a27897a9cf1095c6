/* Shared work on a bounded pool of threads. Jobs with one key run once, however many wait for them, and a
 * job goes on when its waiters give up. A job must never wait for its own pool, nor for one whose jobs
 * wait for its own. Each sponsor's jobs queue apart, and the sponsor with the fewest running goes next. */
#pragma once

#include "base/arena.h"

struct job_kind {
    size_t data_size;
    /* `data` holds the inputs and receives the results. */
    bool (*run)(void *data, struct arena *, struct err *);
    void (*release)(void *data); /* optional */
};

struct job;

/* Its data starts zeroed, and is released with the job whether or not it ran. */
MUST_CHECK struct job *job_new(const struct job_kind *, struct str key, struct err *);
void *job_data(struct job *);
struct arena *job_arena(struct job *);
void job_release(struct job *);
DEFINE_AUTO(struct job *, job_release);

/* How a finished job went. */
MUST_CHECK bool job_outcome(const struct job *, struct err *);

/* Whether it failed for another sponsor's quota, so that the caller should start its own. */
bool job_was_anothers(const struct job *);

/* Where finished jobs arrive, for one who waits for many at once. It may be released while some still run. */
struct inbox;

MUST_CHECK struct inbox *inbox_new(struct err *);
void inbox_release(struct inbox *);
DEFINE_AUTO(struct inbox *, inbox_release);
/* Gives the caller a reference, or null once monotonic_ms() reaches the deadline. */
struct job *inbox_take(struct inbox *, int64_t deadline_ms, void **tag);

struct jobs;

/* One sponsor has up to `share` threads. There are a quarter more, so that none can take them all. */
MUST_CHECK struct jobs *jobs_new(size_t share, struct err *);
/* Waits for the jobs that were started. */
void jobs_free(struct jobs *);

/* Starts `*job`, or replaces it by the unfinished job with the same key, and waits for the outcome. The
 * results are shared, so they are read-only. ERR_PENDING once monotonic_ms() reaches the deadline. Outside a
 * job, ERR_QUOTA when the sponsor leaves. */
MUST_CHECK bool jobs_await(struct jobs *, struct job **job, int64_t deadline_ms, struct err *);
/* The same without waiting: the job that runs goes to the inbox, if there is one, with the tag. */
MUST_CHECK bool jobs_start(struct jobs *, struct job *, struct inbox *, void *tag, struct err *);
