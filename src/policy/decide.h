/* The one decision function. It does no I/O: listings and downloads gather facts and ask it. */
#pragma once

#include "policy/profile.h"

/* What is known about one requested file. */
struct facts {
    bool listed;
    bool hash_conflict;           /* its bytes are not those that were listed, or first downloaded */
    struct date date;             /* from which its age counts */
    struct date first_published;  /* the earliest among its package's files that the upstream dates */
    struct date first_seen;       /* and among those that it does not */
    enum unknown_age unknown_age; /* the upstream's setting */
};

struct verdict {
    rule_set refused;    /* empty: deliver */
    rule_set audited;    /* would refuse, but for audit mode */
    int64_t eligible_ms; /* from when nothing refuses it: a time past or to come, or TIME_NEVER */
};

struct verdict policy_decide(const struct facts *, const struct profile *, int64_t now_ms);

/* The cause of a refusal's leading rule and what to do next, to follow a package's name and a colon. */
void policy_explain(struct buf *, const struct facts *, const struct profile *, const struct verdict *);

/* "use-other", "wait", "request-review" or "stop". */
const char *verdict_action(const struct verdict *);
