/* Locks, waits and shared ownership. */
#pragma once

#include "base/err.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

DEFINE_AUTO(pthread_mutex_t *, pthread_mutex_unlock);

static inline pthread_mutex_t *mutex_lock(pthread_mutex_t *mutex)
{
    pthread_mutex_lock(mutex);
    return mutex;
}

/* Holds the mutex until the end of the block. */
#define LOCK(mutex) \
    AUTO(pthread_mutex_unlock) __attribute__((unused)) pthread_mutex_t *held_ = mutex_lock(mutex)

/* False once monotonic_ms() has reached the deadline. */
bool cond_wait_until(pthread_cond_t *, pthread_mutex_t *, int64_t deadline_ms);

/* Tells threads that work in rounds to stop, and wakes them from their rest. */
struct curfew {
    pthread_mutex_t mutex;
    pthread_cond_t woken;
    atomic_bool has_begun;
};
#define CURFEW_INIT                                                \
    {                                                              \
        PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, false \
    }

void curfew_begin(struct curfew *);
void curfew_rest(struct curfew *, int64_t length_ms);

/* sem_wait that a signal does not cut short. */
void semaphore_wait(sem_t *);

DEFINE_AUTO(sem_t *, sem_post);

static inline sem_t *permit_take(sem_t *permits)
{
    semaphore_wait(permits);
    return permits;
}

/* Holds one of a semaphore's permits until the end of the block. */
#define PERMIT(permits) AUTO(sem_post) __attribute__((unused)) sem_t *permit_ = permit_take(permits)

/* How many rounds of some work have finished; they are numbered from 0. Finishing one wakes all who wait for
 * it, and no others, in a single system call. */
typedef _Atomic uint32_t round_count;
void round_await(round_count *finished, uint32_t round);
void round_finish(round_count *finished);

/* The thread has all signals blocked. */
MUST_CHECK bool thread_start(pthread_t *, const char *name, void *(*run)(void *), void *argument,
                             struct err *);

/* From now on the calling thread, when woken, waits its turn rather than displace a running one. Among many
 * threads that each do a little at a time, that saves a switch for every piece of work. */
void thread_wait_turns(void);

/* The count of a shared object's owners, which starts at 1. */
typedef atomic_size_t refcount;

static inline void refcount_hold(refcount *count)
{
    atomic_fetch_add_explicit(count, 1, memory_order_relaxed);
}

/* True for the last owner, who frees the object. */
static inline bool refcount_drop(refcount *count)
{
    return atomic_fetch_sub_explicit(count, 1, memory_order_acq_rel) == 1;
}
