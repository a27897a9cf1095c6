/* A store's insides, for the files that make it up. */
#pragma once

#include "base/thread.h"
#include "store/pool.h"

#define MAIN_FILE "sandgate.db"
#define MIRROR_FILE "advisories.db"

#define MAIN_PART ((struct db_part){ "main", .stall_ms = 10 * SECOND_MS })
#define ROLLUP_PART ((struct db_part){ "rollup", .stall_ms = 10 * SECOND_MS })
/* An import may be silent for long, while it waits for the log or its files. */
#define MIRROR_PART ((struct db_part){ "advisories", .stall_ms = 10 * MINUTE_MS })

/* See news.h. It has a connection of its own, so that a busy pool cannot pass for an outage. */
struct ear {
    pthread_mutex_t mutex;
    struct db *db;
    _Atomic int64_t heard_ms;  /* monotonic, like `failed_ms`: when the last answered query was sent */
    _Atomic int64_t failed_ms; /* 0 if the last one was answered */
    _Atomic int64_t asked_ms;  /* when the last one ended */
    atomic_bool is_silent;     /* whether it ran out of time, which a refusal does not */
};

/* So that a silent database holds up no thread for longer than the ear takes to notice. */
struct db_sentry news_sentry(struct store *);

/* A database beside the main one, which is made when it is first written. */
struct side {
    struct pool pool;
    atomic_bool is_there_for_good;
};

struct store {
    struct arena *arena;
    const char *dir, *url;
    struct counters *counters;
    struct pool main;
    struct side mirror, rollup;
    struct ear ear;
};
