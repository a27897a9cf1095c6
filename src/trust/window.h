/* The time in which a key or a certificate may be used. */
#pragma once

#include "base/clock.h"

/* Both ends belong to it. */
struct window {
    int64_t start_ms, end_ms; /* the end may be TIME_NEVER */
};

static inline bool window_has(struct window window, int64_t ms)
{
    return window.start_ms <= ms && ms <= window.end_ms;
}

static inline struct window window_overlap(struct window a, struct window b)
{
    return (struct window){ MAX(a.start_ms, b.start_ms), MIN(a.end_ms, b.end_ms) };
}
