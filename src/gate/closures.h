/* A name's standing, with the part of it that rests on a mandate's closures. Those are worked out when first
 * needed, by one job however many wait, and again as they age. */
#pragma once

#include "gate/mandate.h"
#include "gate/parts.h"
#include "policy/closure.h"

struct snapshot;
void snapshot_release(struct snapshot *);

/* The closures as one request or walk sees them:
 * `AUTO(bearings_end) struct bearings bearings = bearings_start(gate, mandate, deadline_ms);` */
struct bearings {
    struct gate *gate;
    struct mandate *mandate; /* borrowed */
    int64_t deadline_ms, glance_ends_ms;
    struct progress progress;
    bool makes[CLOSURE_KIND_COUNT]; /* for the walk that works one out */
    struct held_closure {
        struct snapshot *snapshot;
        bool was_awaited;
    } held[ECOSYSTEM_COUNT][CLOSURE_KIND_COUNT];
};

struct bearings bearings_start(struct gate *, struct mandate *, int64_t deadline_ms);
void bearings_end_p(struct bearings *);

static inline bool bearings_make_a_closure(const struct bearings *bearings)
{
    return bearings->makes[CLOSURE_OF_PINS] || bearings->makes[CLOSURE_OF_ALLOWED];
}

/* Fills in the name and its standing, which lasts as long as the bearings and the arena do. It fails if the
 * name might be in a closure that a fault has left unfinished. */
MUST_CHECK bool bearings_locate(struct bearings *, struct arena *, const struct ecosystem *, struct str name,
                                struct package_facts *out, struct err *);

/* Adds what the upstream and the store say about it, and what follows from that for its name. */
MUST_CHECK bool bearings_appraise(struct bearings *, const struct package *, struct package_facts *,
                                  struct err *);

/* Adds the waivers that reach the package by pins. The second does so only if one could change a verdict on
 * what is known of it so far, and spares most requests the wait. */
MUST_CHECK bool bearings_find_pins(struct bearings *, struct package_facts *, struct err *);
MUST_CHECK bool bearings_find_needed_pins(struct bearings *, struct package_facts *, struct err *);
/* Fails if a fault may have hidden a pin that lifts all these rules. */
MUST_CHECK bool bearings_confirm_refusal(const struct bearings *, const struct ecosystem *, rule_set,
                                         struct err *);

/* Null if the closure that the bearings hold does not have the name. */
const struct member *bearings_member(const struct bearings *, const struct ecosystem *, struct str name);
