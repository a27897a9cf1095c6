/* The walk through a tree of dependencies. A release is offered when it passes its own checks and each of its
 * required dependencies has an offered release in range.
 *
 * Every release counts as offered until it is refuted, so cycles count as satisfied and the order in which
 * facts arrive changes nothing. A choice stands for one range of one name. It rests on its first candidate
 * that is not refuted, moves on when that one is, and refutes its parents when it runs out. */
#pragma once

#include "policy/atlas.h"

struct walk_options {
    const struct profile *profile;
    int64_t now_ms;
    bool is_bounded;    /* by max_fallback, as for a client that resolves; a lockfile may reach further */
    bool faults_refute; /* so that what it offers is offered whatever they hide; its refusals mean nothing */
    bool foresees;      /* of a time or a waiver that is to come, with which the closure would grow */
    bool waives_youth;  /* of its roots and all that they pin, as a printed waiver would */

    /* Optional: a release that is known to be offered, and one to try before the others. */
    bool (*is_remembered)(void *context, const struct chart *, const struct listed_file *, bool is_bounded);
    bool (*is_preferred)(void *context, const struct chart *, const struct listed_file *);
    void *context;
};

typedef LIST(struct node *) node_list;
typedef LIST(struct choice *) choice_list;

struct edge {
    const struct need *need;
    struct choice *choice;
};

/* What walk_conclude finds out about a node or a choice. */
struct outlook {
    const struct err *fault; /* it is not refuted, but only for want of a fact */
    bool rests_on_bound;     /* it is refuted, but might not be without max_fallback */
    size_t distance;         /* it is refuted, and this orders the ways to a culprit */
};

/* A release, by one of its files. */
struct node {
    struct task task;
    struct walk *walk;
    struct chart *chart;
    const struct listed_file *file; /* null where a choice has no candidate */
    const struct contents *contents;
    struct verdict verdict; /* of its own checks */
    bool is_eligible;       /* as far as its listing tells */
    bool is_waived, is_open, is_remembered, is_refuted;
    int64_t clear_ms;
    LIST(struct edge) edges; /* the needs that hold it */
    choice_list choosers;    /* all that have looked at it */
    struct outlook outlook;
};

/* What a choice asks of its range. */
enum demand {
    DEMAND_OFFERED,
    DEMAND_NOTHING,  /* of another optional one, whose scope its parent may vouch for */
    DEMAND_OF_AGE,   /* a pinned optional package must not be merely too new, or clients skip it in silence */
    DEMAND_ELIGIBLE, /* behind a marker that usually holds. Only for a client that resolves, so as the bound
                        does */
};

struct choice {
    struct task task;
    struct walk *walk;
    struct chart *chart;
    struct str range;
    bool is_waived; /* under waives_youth */
    enum demand demand;

    bool has_started;
    file_list rest;
    struct node *pick;   /* null if it is broken, or has a fault */
    node_list passed;    /* the refuted ones that it stepped over */
    struct node *blamed; /* the one that speaks for them */
    struct setbacks {
        int64_t oldest_ms, newest_ms, undated;
    } setbacks;
    bool is_broken;
    bool is_stuck; /* broken, but not for a lockfile: by max_fallback, or by a marker */
    int64_t clear_ms;
    node_list parents;
    struct outlook outlook;
};

struct walk {
    struct atlas *atlas;
    struct walk_options options;
    size_t revision; /* the atlas's, at the start */
    bool is_abandoned;
    node_list nodes;
    choice_list choices, broken; /* the latter in the order in which they broke */
    struct map nodes_by_file, choices_by_key;
};

MUST_CHECK struct walk *walk_new(struct atlas *, const struct walk_options *, struct err *);

/* These add a root, also to a walk whose tasks have all run. The range and the files, of which there are
 * some, are borrowed. */
MUST_CHECK struct choice *walk_range(struct walk *, struct chart *, struct str range, struct err *);
MUST_CHECK struct choice *walk_files(struct walk *, struct chart *, file_list candidates, struct err *);

/* Call once its tasks have all run. Unless the walk is then outdated, its outlooks are set. */
MUST_CHECK bool walk_conclude(struct walk *, struct err *);

static inline bool walk_is_outdated(const struct walk *walk)
{
    return walk->revision != walk->atlas->revision;
}

/* The leading rule of a refuted node. */
static inline enum rule node_rule(const struct node *node)
{
    return node->verdict.refused ? rules_leading(node->verdict.refused) : RULE_DEPENDENCY;
}

/* Of a concluded walk, with the flaw in its tree if it has one. */
MUST_CHECK bool node_facts(const struct node *, struct facts *out, struct err *);
