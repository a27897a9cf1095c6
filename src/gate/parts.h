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
    struct jobs *local_jobs;     /* disk and processor only, so that no upstream can hold up a cache hit */
    struct jobs **upstream_jobs; /* for each upstream, so that none can hold up another */
    struct catalog *catalog;
    struct roster *roster;
    struct chores *chores;
    sem_t heavy_work; /* permits for parsing, rendering and opening archives, which bound their memory */
    struct body_budget bodies;
    atomic_bool log_failing;
};

static inline int64_t gate_now(const struct gate *gate)
{
    return audit_now(gate->config.audit);
}

static inline struct jobs *gate_upstream_jobs(const struct gate *gate, const struct upstream *upstream)
{
    return gate->upstream_jobs[upstream - gate->config.upstreams.items];
}

/* Appends an entry for the caller and waits until it is on disk. */
MUST_CHECK bool gate_log(struct gate *, const struct caller *, const char *kind, struct buf *fields,
                         int64_t *index, struct err *);
