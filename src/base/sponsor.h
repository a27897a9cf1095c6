/* The party that a thread is working for. A job has the sponsor of the thread that made it, so work is shared
 * out and accounted for however deep it goes. Null stands for the program itself. */
#pragma once

#include "base/thread.h"

struct sponsor {
    refcount owners;
    atomic_bool has_left;
    void (*destroy)(struct sponsor *);
};

/* Both accept null. */
struct sponsor *sponsor_hold(struct sponsor *);
void sponsor_release(struct sponsor *);

struct sponsor *sponsor_current(void);
/* ERR_QUOTA once the current one has left. Whoever waits long asks this often. */
#define SPONSOR_POLL_MS 100
MUST_CHECK bool sponsor_check(struct err *);

/* Makes one current, and gives the one that was. */
struct sponsor *sponsor_swap(struct sponsor *);

static inline void sponsor_swap_p(struct sponsor **previous)
{
    sponsor_swap(*previous);
}

/* Works for a sponsor, which it borrows, until the end of the block. */
#define SPONSORED(party) \
    AUTO(sponsor_swap) __attribute__((unused)) struct sponsor *previous_sponsor_ = sponsor_swap(party)

/* As semaphore_wait, but it gives up, and gives null, when the sponsor leaves. For `AUTO(sem_post)`. */
MUST_CHECK sem_t *sponsor_take_permit(sem_t *, struct err *);
