/* What a gate has done since its process started. The log is the record; these are for watching it work. */
#pragma once

#include "gate/gate.h"
#include "upstream/health.h"

#define VITALS_ECOSYSTEMS 2

/* A miss is an answer that waited for the upstream, if only to confirm a listing. */
struct cache_use {
    counter hits, misses;
};

struct vitals {
    int64_t started_ms;
    struct ecosystem_vitals {
        const char *id;
        struct cache_use listings, deliveries;
        counter delivered_bytes;
    } ecosystems[VITALS_ECOSYSTEMS];
    counter refusals[RULE_COUNT]; /* by leading rule, logged or not */
};

struct vitals *gate_vitals(struct gate *);
/* For one of the gate's `config.upstreams`. */
struct upstream_health *gate_upstream_health(struct gate *, const struct upstream *);
/* How long the log writer's commits took. Only for a gate that serves. */
const struct histogram *gate_commits(const struct gate *);

void vitals_start(struct vitals *);
void vitals_note_listing(struct vitals *, const struct ecosystem *, bool is_hit);
void vitals_note_delivery(struct vitals *, const struct ecosystem *, bool is_hit, int64_t size);
void vitals_note_refusal(struct vitals *, const struct refusal *);
