/* What the gate would say to an install, without delivering or logging anything. */
#pragma once

#include "gate/gate.h"
#include "model/project_file.h"
#include "policy/survey.h"

struct checkup {
    struct expedition *expedition;
    const struct profile *profile;
    const struct project_file *project;
    struct survey survey;
    bool is_deep;      /* its files have been examined */
    struct str mirror; /* how much the advisories cover, and how old they are */
    /* The first decisive refusal, and the first fault. With neither, the install would pass. */
    const struct branch *refusal, *fault;
};

/* Runs in the caller's thread; beyond a few at once, it waits its turn. It fails only at a limit of the walk,
 * since a fault in fetching is a branch's state. Borrows the project. */
MUST_CHECK struct checkup *gate_check(struct gate *, const struct caller *, const struct project_file *,
                                      struct progress, struct err *);
/* The same for no sandbox. An empty name is the default profile's. */
MUST_CHECK struct checkup *gate_check_under(struct gate *, struct str profile, const struct project_file *,
                                            struct progress, struct err *);
/* The same as if these lines were orders of the profile's. */
MUST_CHECK struct checkup *gate_check_supposing(struct gate *, struct str profile, struct str lines,
                                                const struct project_file *, struct err *);
/* gate_check_under, once each file of the tree has been downloaded and examined. */
MUST_CHECK struct checkup *gate_check_deeply(struct gate *, struct str profile, const struct project_file *,
                                             struct progress, struct err *);
void checkup_free(struct checkup *);
DEFINE_AUTO(struct checkup *, checkup_free);

/* "ms@2.1.3" or, where no release was found, what was asked for. */
void buf_add_branch(struct buf *, const struct branch *);
MUST_CHECK bool branch_refusal(struct arena *, const struct checkup *, const struct branch *,
                               struct refusal *out, struct err *);
/* A release in range that the gate keeps from a client: a security fix or else the first. May be null. */
const struct node *branch_held_back(const struct branch *);

MUST_CHECK bool checkup_emit(struct buf *, const struct checkup *, struct err *);
/* The advisory that such a release is the fix for, if only its youth holds it. */
const struct advisory *held_back_fix(const struct node *);
