/* Keeps requests from a server that has just failed. After a pause one request may try again; if that fails
 * too, the next pause is longer. Times are monotonic. Safe between threads. */
#pragma once

#include "base/clock.h"
#include "base/thread.h"

#define BREAKER_PAUSE_MIN_MS SECOND_MS
#define BREAKER_PAUSE_MAX_MS (30 * SECOND_MS)

struct breaker {
    pthread_mutex_t mutex;
    int64_t pause_ms; /* 0 while the server is well */
    int64_t failed_ms, next_try_ms;
};

bool breaker_admits(struct breaker *, int64_t now_ms);
/* Each says whether the server was thought otherwise until now. Requests that were under way at the last
 * failure tell nothing new. */
bool breaker_note_success(struct breaker *, int64_t began_ms);
bool breaker_note_failure(struct breaker *, int64_t began_ms, int64_t now_ms);

bool breaker_is_failing(struct breaker *);
/* Whether it is too soon after a failure for anyone to try. */
bool breaker_is_pausing(struct breaker *, int64_t now_ms);
