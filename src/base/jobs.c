#include "base/jobs.h"

#include "base/map.h"
#include "base/thread.h"

#include <stdlib.h>
#include <sys/queue.h>

#define JOB_MEMORY_MAX (512 * MIB)
#define UNFINISHED_JOBS_MAX 16384

struct job {
    refcount owners;
    struct arena *arena;
    const struct job_kind *kind;
    struct str key;
    void *data;

    /* Under the pool's mutex. */
    STAILQ_ENTRY(job) queue;
    pthread_cond_t finished;
    bool done, ok;
    struct err err;
};

struct jobs {
    pthread_mutex_t mutex;
    pthread_cond_t has_work;
    STAILQ_HEAD(, job) queue;
    struct map unfinished; /* by key; owns one reference to each */
    bool stopping;
    size_t thread_count, thread_limit;
    pthread_t threads[];
};

struct job *job_new(const struct job_kind *kind, struct str key, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(JOB_MEMORY_MAX, err);
    struct job *job = arena ? ARENA_NEW(arena, struct job, 1, err) : NULL;
    void *data = job ? arena_array(arena, 1, kind->data_size, err) : NULL;
    if (!data || !arena_copy(arena, key, &key, err))
        return NULL;
    *job = (struct job){
        .owners = 1,
        .arena = TAKE(arena),
        .kind = kind,
        .key = key,
        .data = data,
        .finished = PTHREAD_COND_INITIALIZER,
    };
    return job;
}

void *job_data(struct job *job)
{
    return job->data;
}

struct arena *job_arena(struct job *job)
{
    return job->arena;
}

void job_release(struct job *job)
{
    if (!job || !refcount_drop(&job->owners))
        return;
    job->kind->release(job->data);
    arena_free(job->arena);
}

static struct job *next_job(struct jobs *jobs)
{
    LOCK(&jobs->mutex);
    while (STAILQ_EMPTY(&jobs->queue) && !jobs->stopping)
        pthread_cond_wait(&jobs->has_work, &jobs->mutex);
    struct job *job = STAILQ_FIRST(&jobs->queue);
    if (job)
        STAILQ_REMOVE_HEAD(&jobs->queue, queue);
    return job;
}

static void finish(struct jobs *jobs, struct job *job, bool ok)
{
    LOCK(&jobs->mutex);
    map_remove(&jobs->unfinished, job->key);
    job->ok = ok;
    job->done = true;
    pthread_cond_broadcast(&job->finished);
}

static void *work(void *argument)
{
    struct jobs *jobs = argument;
    for (struct job *job; (job = next_job(jobs)); job_release(job))
        finish(jobs, job, job->kind->run(job->data, job->arena, &job->err));
    return NULL;
}

struct jobs *jobs_new(size_t thread_limit, struct err *err)
{
    struct jobs *jobs = malloc(sizeof *jobs + thread_limit * sizeof(pthread_t));
    if (!jobs) {
        err_no_memory(err);
        return NULL;
    }
    *jobs = (struct jobs){
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .has_work = PTHREAD_COND_INITIALIZER,
        .queue = STAILQ_HEAD_INITIALIZER(jobs->queue),
        .thread_limit = thread_limit,
    };
    return jobs;
}

void jobs_free(struct jobs *jobs)
{
    if (!jobs)
        return;
    {
        LOCK(&jobs->mutex);
        jobs->stopping = true;
        pthread_cond_broadcast(&jobs->has_work);
    }
    for (size_t i = 0; i < jobs->thread_count; i++)
        pthread_join(jobs->threads[i], NULL);
    map_clear(&jobs->unfinished);
    free(jobs);
}

static bool start(struct jobs *jobs, struct job *job, struct err *err)
{
    if (jobs->unfinished.count >= UNFINISHED_JOBS_MAX)
        return err_set(err, ERR_UNAVAILABLE, "%d fetches are waiting already", UNFINISHED_JOBS_MAX);
    bool all_busy = jobs->unfinished.count >= jobs->thread_count;
    if (all_busy && jobs->thread_count < jobs->thread_limit &&
        thread_start(&jobs->threads[jobs->thread_count], "job", work, jobs, err))
        jobs->thread_count++;
    if (!jobs->thread_count || !map_put(&jobs->unfinished, job->key, job, err))
        return false;
    refcount_hold(&job->owners);
    STAILQ_INSERT_TAIL(&jobs->queue, job, queue);
    pthread_cond_signal(&jobs->has_work);
    return true;
}

bool jobs_await(struct jobs *jobs, struct job **job, int64_t deadline_ms, struct err *err)
{
    AUTO(job_release) struct job *duplicate = NULL; /* released after the mutex */
    LOCK(&jobs->mutex);
    struct job *running = map_get(&jobs->unfinished, (*job)->key);
    if (running) {
        refcount_hold(&running->owners);
        duplicate = *job;
        *job = running;
    } else if (!start(jobs, *job, err)) {
        return false;
    }
    while (!(*job)->done)
        if (!cond_wait_until(&(*job)->finished, &jobs->mutex, deadline_ms) && !(*job)->done)
            return err_set(err, ERR_PENDING, "it is still being fetched");
    if (!(*job)->ok)
        *err = (*job)->err;
    return (*job)->ok;
}
