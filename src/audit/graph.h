/* Which delivered file needs which: what each declares, resolved among the sandbox's deliveries as a client
 * would. Sealed SBOMs hold the result, so a change to it is a new renderer. sbom/README.md has the rules. */
#pragma once

#include "audit/inventory.h"

/* Edges for each file, and for all files together beyond that. A file that finds none left is incomplete. */
#define GRAPH_OWN_EDGES 16
#define GRAPH_SHARED_EDGES 100000

enum completeness {
    NEEDS_UNKNOWN,    /* the file does not say what it needs */
    NEEDS_INCOMPLETE, /* something that it requires is not among its children */
    NEEDS_COMPLETE,
};

struct graph_node {
    const struct delivered *file;
    struct str purl, ecosystem, name, version;
    LIST(struct graph_node *) children, parents; /* each once, in the order of the nodes */
    bool
        is_root; /* it hangs from the sandbox: it has no parent, or leads a cycle that nothing else reaches */
    enum completeness completeness;
    str_list missing; /* the first few names that it requires in vain */
};

struct graph {
    struct graph_node *nodes; /* one for each file, by purl and then by SHA-256 */
    size_t count;
};

/* Every node can be reached from a root. Nothing that a package declares makes it fail. */
MUST_CHECK bool graph_resolve(struct arena *, const struct inventory *, struct graph *out, struct err *);
