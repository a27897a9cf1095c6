/* Locks, waits and shared ownership. */
#pragma once

#include "base/err.h"

#include <pthread.h>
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

/* The thread has all signals blocked. */
MUST_CHECK bool thread_start(pthread_t *, const char *name, void *(*run)(void *), void *argument,
                             struct err *);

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
