/* Time, in milliseconds. Wall time comes from a clock that is passed in, so tests can move it; timeouts
 * use monotonic time. */
#pragma once

#include "base/buf.h"

#include <time.h>

#define SECOND_MS ((int64_t)1000)
#define MINUTE_MS (60 * SECOND_MS)
#define HOUR_MS (60 * MINUTE_MS)
#define DAY_MS (24 * HOUR_MS)
#define TIME_NEVER INT64_MAX

struct clock {
    int64_t (*now_ms)(void *context);
    void *context;
};

extern const struct clock system_clock;

static inline int64_t clock_now(const struct clock *clock)
{
    return clock->now_ms(clock->context);
}

int64_t monotonic_ms(void);
struct timespec timespec_from_ms(int64_t ms);
int64_t timespec_to_ms(struct timespec);

/* RFC 3339, with "T" or a space; no zone means UTC, and a bare date its midnight. */
MUST_CHECK bool time_parse(struct str, int64_t *ms);

/* These return their text by value, to be used within one expression: `time_text(now).text`. */
struct time_text {
    char text[32];
};
struct time_text time_text(int64_t ms);         /* "2026-01-02T03:04:05.678Z" */
struct time_text time_text_seconds(int64_t ms); /* "2026-01-02T03:04:06Z", rounded up */
