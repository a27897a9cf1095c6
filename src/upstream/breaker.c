#include "upstream/breaker.h"

#define PAUSE_PER_WAIT 4 /* a server that fails slowly costs its callers more, and rests longer */

bool breaker_admits(struct breaker *breaker, int64_t now_ms)
{
    LOCK(&breaker->mutex);
    if (breaker->pause_ms && now_ms < breaker->next_try_ms)
        return false;
    breaker->next_try_ms = now_ms + breaker->pause_ms;
    return true;
}

bool breaker_note_success(struct breaker *breaker, int64_t began_ms)
{
    LOCK(&breaker->mutex);
    if (!breaker->pause_ms || began_ms <= breaker->failed_ms)
        return false;
    breaker->pause_ms = 0;
    return true;
}

bool breaker_note_failure(struct breaker *breaker, int64_t began_ms, int64_t now_ms)
{
    LOCK(&breaker->mutex);
    if (began_ms <= breaker->failed_ms)
        return false;
    bool was_well = !breaker->pause_ms;
    int64_t pause_ms = MAX(2 * breaker->pause_ms, PAUSE_PER_WAIT * (now_ms - began_ms));
    breaker->pause_ms = MIN(MAX(pause_ms, BREAKER_PAUSE_MIN_MS), BREAKER_PAUSE_MAX_MS);
    breaker->failed_ms = now_ms;
    breaker->next_try_ms = now_ms + breaker->pause_ms;
    return was_well;
}

bool breaker_is_failing(struct breaker *breaker)
{
    LOCK(&breaker->mutex);
    return breaker->pause_ms;
}

bool breaker_is_pausing(struct breaker *breaker, int64_t now_ms)
{
    LOCK(&breaker->mutex);
    return breaker->pause_ms && now_ms < breaker->failed_ms + breaker->pause_ms;
}
