#include "webhook/backoff.h"

#include "base/hash.h"

#define FIRST_WAIT_MS SECOND_MS
#define LONGEST_WAIT_MS HOUR_MS
#define OUTAGE_WAIT_MS MINUTE_MS

/* Up to a tenth longer, at random, so that gates which failed together do not come back together. */
static int64_t doubled(int64_t failures, int64_t limit_ms)
{
    int64_t wait_ms = FIRST_WAIT_MS;
    while (--failures > 0 && wait_ms < limit_ms)
        wait_ms *= 2;
    wait_ms = MIN(wait_ms, limit_ms);
    uint8_t chance;
    random_fill(&chance, sizeof chance);
    return wait_ms + wait_ms * chance / UINT8_MAX / 10;
}

int64_t backoff_of_message(int64_t failures)
{
    return doubled(failures, LONGEST_WAIT_MS);
}

/* A receiver that says that it is gone is not switched off, as the standard suggests: nobody would miss the
 * alerts that no longer came. */
int64_t backoff_of_receiver(const struct attempt *last, int64_t streak)
{
    if (last->status == 410)
        return LONGEST_WAIT_MS;
    bool is_outage = !last->status || last->status == 429 || last->status > 500;
    int64_t own_ms = doubled(streak, is_outage ? OUTAGE_WAIT_MS : FIRST_WAIT_MS);
    return MAX(own_ms, MIN(last->wait_ms, LONGEST_WAIT_MS));
}
