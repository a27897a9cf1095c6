#include "base/thread.h"

#include "base/clock.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

bool cond_wait_until(pthread_cond_t *cond, pthread_mutex_t *mutex, int64_t deadline_ms)
{
    struct timespec deadline = timespec_from_ms(deadline_ms);
    return pthread_cond_clockwait(cond, mutex, CLOCK_MONOTONIC, &deadline) != ETIMEDOUT;
}

void curfew_begin(struct curfew *curfew)
{
    LOCK(&curfew->mutex);
    curfew->has_begun = true;
    pthread_cond_broadcast(&curfew->woken);
}

void curfew_rest(struct curfew *curfew, int64_t length_ms)
{
    int64_t deadline_ms = monotonic_ms() + length_ms;
    LOCK(&curfew->mutex);
    while (!curfew->has_begun && cond_wait_until(&curfew->woken, &curfew->mutex, deadline_ms))
        continue;
}

void semaphore_wait(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0 && errno == EINTR)
        continue;
}

static uint32_t round_bit(uint32_t round)
{
    return 1U << round % 32;
}

void round_await(round_count *finished, uint32_t round)
{
    for (uint32_t seen; (int32_t)((seen = *finished) - round) <= 0;)
        syscall(SYS_futex, finished, FUTEX_WAIT_BITSET_PRIVATE, seen, NULL, NULL, round_bit(round));
}

void round_finish(round_count *finished)
{
    uint32_t round = (*finished)++;
    syscall(SYS_futex, finished, FUTEX_WAKE_BITSET_PRIVATE, INT_MAX, NULL, NULL, round_bit(round));
}

bool thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument, struct err *err)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure) {
        errno = failure;
        return err_errno(err, "start the %s thread", name);
    }
    pthread_setname_np(*thread, name);
    return true;
}

void thread_wait_turns(void)
{
    static _Thread_local bool waits_turns;
    if (!waits_turns)
        sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){ 0 });
    waits_turns = true;
}
