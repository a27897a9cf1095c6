/* The releases that a sandbox received, and which of them a client would take for a need. */
#pragma once

#include "audit/graph.h"
#include "model/need.h"
#include "model/pep440.h"
#include "model/semver.h"

/* A range is tried on no more of a name's releases than these, from the highest down, and a long one on
 * fewer: the tries times its length stay within SHELF_WORK_MAX. */
#define SHELF_TRIES_MAX ((size_t)256)
#define SHELF_WORK_MAX (16 * KIB)

struct shelved {
    struct graph_node *files; /* they follow each other in the graph */
    size_t file_count;
    bool is_npm, has_version; /* false: its version cannot be read */
    union {
        struct semver semver;
        struct pep440 pep440;
    };
};

struct shelf {
    struct map by_purl, by_name;
};

MUST_CHECK bool shelf_fill(struct arena *, const struct graph *, struct shelf *out, struct err *);
/* The highest release in range, or null. The arena is for scratch. */
MUST_CHECK bool shelf_pick(const struct shelf *, struct arena *, const char *ecosystem, const struct need *,
                           const struct shelved **out, struct err *);
