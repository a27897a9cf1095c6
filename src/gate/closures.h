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
    int64_t deadline_ms;
    struct progress progress;
    enum closure_kind first_unknown; /* a walk that makes a closure consults only those before it */
    struct held_closure {
        struct snapshot *snapshot;
        bool was_awaited;
    } held[ECOSYSTEM_COUNT][CLOSURE_KIND_COUNT];
};

struct bearings bearings_start(struct gate *, struct mandate *, int64_t deadline_ms);
void bearings_end_p(struct bearings *);

/* Fills in the name and its standing, which lasts as long as the bearings and the arena do. It fails if the
 * name might be in a closure that a fault has left unfinished. */
MUST_CHECK bool bearings_locate(struct bearings *, struct arena *, const struct ecosystem *, struct str name,
                                struct package_facts *out, struct err *);

/* Null if the closure that the bearings hold does not have the name. */
const struct member *bearings_member(const struct bearings *, const struct ecosystem *, struct str name);
