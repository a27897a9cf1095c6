/* A part of the log's verification that runs beside the rest, in a thread and a snapshot of its own. */
#pragma once

#include "base/thread.h"
#include "store/store.h"

/* `AUTO(side_check_stop) struct side_check check = { .run = ... };` */
struct side_check {
    /* Once `stopping` is set, nobody reads its result. */
    bool (*run)(struct db *, const atomic_bool *stopping, struct err *);

    struct store *store;
    pthread_t thread;
    atomic_bool stopping;
    bool is_running, passed;
    struct err failure;
};

MUST_CHECK bool side_check_start(struct side_check *, struct store *, struct err *);
/* Waits for its result. */
MUST_CHECK bool side_check_finish(struct side_check *, struct err *);
void side_check_stop_p(struct side_check *);
