#include "base/sponsor.h"

#include "base/clock.h"

static _Thread_local struct sponsor *current;

struct sponsor *sponsor_hold(struct sponsor *sponsor)
{
    if (sponsor)
        refcount_hold(&sponsor->owners);
    return sponsor;
}

void sponsor_release(struct sponsor *sponsor)
{
    if (sponsor && refcount_drop(&sponsor->owners))
        sponsor->destroy(sponsor);
}

struct sponsor *sponsor_current(void)
{
    return current;
}

bool sponsor_check(struct err *err)
{
    return !current || !current->has_left || err_quota(err, 0, "whoever asked for it has left");
}

struct sponsor *sponsor_swap(struct sponsor *sponsor)
{
    struct sponsor *previous = current;
    current = sponsor;
    return previous;
}

sem_t *sponsor_take_permit(sem_t *permits, struct err *err)
{
    while (sponsor_check(err)) {
        struct timespec deadline = timespec_from_ms(monotonic_ms() + SPONSOR_POLL_MS);
        if (sem_clockwait(permits, CLOCK_MONOTONIC, &deadline) == 0)
            return permits;
    }
    return NULL;
}
