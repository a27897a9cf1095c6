#include "base/jobs.h"

#include "base/map.h"
#include "base/thread.h"

#include <stdlib.h>
#include <sys/queue.h>

#define JOB_MEMORY_MAX (512 * MIB)
#define UNFINISHED_JOBS_MAX 16384

struct letter {
    struct inbox *inbox;
    void *tag;
    struct job *job; /* once it has finished */
    STAILQ_ENTRY(letter) link;
};
STAILQ_HEAD(letters, letter);

struct inbox {
    refcount owners; /* its reader, and each letter that is still to come */
    pthread_mutex_t mutex;
    pthread_cond_t has_mail;
    struct letters letters;
};

struct job {
    refcount owners;
    struct arena *arena;
    const struct job_kind *kind;
    struct str key;
    void *data;

    /* Under the pool's mutex. */
    STAILQ_ENTRY(job) queue;
    struct letters to_post;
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
        .to_post = STAILQ_HEAD_INITIALIZER(job->to_post),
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
    if (job->kind->release)
        job->kind->release(job->data);
    arena_free(job->arena);
}

bool job_outcome(const struct job *job, struct err *err)
{
    if (!job->ok)
        *err = job->err;
    return job->ok;
}

struct inbox *inbox_new(struct err *err)
{
    struct inbox *inbox = malloc(sizeof *inbox);
    if (!inbox) {
        err_no_memory(err);
        return NULL;
    }
    *inbox = (struct inbox){
        .owners = 1,
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .has_mail = PTHREAD_COND_INITIALIZER,
        .letters = STAILQ_HEAD_INITIALIZER(inbox->letters),
    };
    return inbox;
}

static struct letter *next_letter(struct letters *letters)
{
    struct letter *letter = STAILQ_FIRST(letters);
    if (letter)
        STAILQ_REMOVE_HEAD(letters, link);
    return letter;
}

void inbox_release(struct inbox *inbox)
{
    if (!inbox || !refcount_drop(&inbox->owners))
        return;
    for (struct letter *letter; (letter = next_letter(&inbox->letters)); free(letter))
        job_release(letter->job);
    free(inbox);
}

struct job *inbox_take(struct inbox *inbox, int64_t deadline_ms, void **tag)
{
    LOCK(&inbox->mutex);
    while (STAILQ_EMPTY(&inbox->letters) && cond_wait_until(&inbox->has_mail, &inbox->mutex, deadline_ms))
        continue;
    struct letter *letter = next_letter(&inbox->letters);
    if (!letter)
        return NULL;
    struct job *job = letter->job;
    *tag = letter->tag;
    free(letter);
    return job;
}

static void post(struct letter *letter, struct job *job)
{
    AUTO(inbox_release) struct inbox *inbox = letter->inbox;
    refcount_hold(&job->owners);
    letter->job = job;
    LOCK(&inbox->mutex);
    STAILQ_INSERT_TAIL(&inbox->letters, letter, link);
    pthread_cond_signal(&inbox->has_mail);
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
    for (struct job *job; (job = next_job(jobs)); job_release(job)) {
        finish(jobs, job, job->kind->run(job->data, job->arena, &job->err));
        for (struct letter *letter; (letter = next_letter(&job->to_post));) /* no one can find it any more */
            post(letter, job);
    }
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
    return job_outcome(*job, err);
}

bool jobs_start(struct jobs *jobs, struct job *job, struct inbox *inbox, void *tag, struct err *err)
{
    LOCK(&jobs->mutex);
    struct job *running = map_get(&jobs->unfinished, job->key);
    if (!running && !start(jobs, job, err))
        return false;
    if (!inbox)
        return true;
    struct letter *letter = malloc(sizeof *letter);
    if (!letter)
        return err_no_memory(err);
    *letter = (struct letter){ .inbox = inbox, .tag = tag };
    refcount_hold(&inbox->owners);
    STAILQ_INSERT_TAIL(&(running ? running : job)->to_post, letter, link);
    return true;
}
