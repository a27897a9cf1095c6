/* What a gate is made of, for this folder alone. */
#pragma once

#include "audit/writer.h"
#include "base/jobs.h"
#include "base/thread.h"
#include "gate/gate.h"
#include "store/cache.h"

struct gate {
    struct gate_config config;
    struct store *store;
    struct cache *cache;
    struct fetcher *fetcher;
    struct log_writer *writer;
    struct jobs *jobs;
    struct catalog *catalog;
    struct roster *roster;
    struct chores *chores;
    sem_t heavy_work; /* permits for parsing, rendering and opening archives, which bound their memory */
    atomic_bool log_failing;
};

static inline int64_t gate_now(const struct gate *gate)
{
    return audit_now(gate->config.audit);
}

/* Appends an entry for the caller and waits until it is on disk. */
MUST_CHECK bool gate_log(struct gate *, const struct caller *, const char *kind, struct buf *fields,
                         int64_t *index, struct err *);
