/* The review item that a command names, the cases that its options choose, and the entries that would settle
 * them. */
#pragma once

#include "command/station.h"
#include "gate/concern.h"
#include "policy/entry.h"

/* `AUTO(docket_close) struct docket docket = DOCKET_NONE;` */
struct docket {
    struct invocation *invocation;
    struct folder folder;
    struct station station; /* see docket_gate */
    struct review review;

    /* After docket_choose. */
    review_case_list cases;
    struct matter matter; /* the first of those */
    bool has_range;       /* by --versions */
    struct str range;     /* empty for every version */

    str_list pins; /* after docket_propose: the releases for whose sake it chose tree=pinned */
};
#define DOCKET_NONE ((struct docket){ .station = STATION_NONE })

MUST_CHECK bool docket_open(struct invocation *, struct docket *out, struct err *);
void docket_close_p(struct docket *);
/* Reads the item again. */
MUST_CHECK bool docket_refresh(struct docket *, struct err *);
/* The item as review_emit has it. */
MUST_CHECK bool docket_emit(struct docket *, struct buf *, const char *name, struct err *);

/* A gate to ask, which is opened when it is first needed. */
MUST_CHECK struct gate *docket_gate(struct docket *, struct err *);

enum docket_reach {
    DOCKET_PENDING,
    DOCKET_UNLIFTED, /* the pending ones; and the denied, if they are named or are all that is left */
    DOCKET_ANY,
};

/* Those within --versions and --profile. Finding none is an error. */
MUST_CHECK bool docket_choose(struct docket *, enum docket_reach, struct err *);
/* Gives a name that was refused as such the version that an install would take, unless there is a range. */
MUST_CHECK bool docket_pick_version(struct docket *, struct err *);
/* A sandbox can put a case of its choosing first, and might do so after the reviewer has looked. So this
 * fails if the options would grant something else for an older one. */
MUST_CHECK bool docket_check_unambiguous(struct docket *, struct err *);

/* The grants that approve its first case, as the options have it. Keeps the cases that those cover. */
MUST_CHECK bool docket_propose(struct docket *, entry_list *out, struct err *);
/* The deny entries for its cases. */
MUST_CHECK bool docket_propose_denials(struct docket *, entry_list *out, struct err *);
