/* The verdicts on all files of a package, under one profile and at one moment, as a listing shows them. */
#pragma once

#include "gate/steering.h"

struct judgement {
    const struct steering *steering;
    const struct profile *profile;
    struct verdict *verdicts; /* by position in the listing; a file may be refused and yet stay listed */
    struct view view;
    size_t hidden_count;
    struct term term;
    struct sha256 fingerprint; /* of all that the view says about the files */
};

MUST_CHECK bool judge_package(struct arena *, const struct steering *, const struct profile *,
                              struct judgement *out, struct err *);

/* The way from a release that stays listed to the name for which it is refused. */
struct lead {
    struct str culprit; /* a purl without a version; empty if there is no lead */
    str_list path;
};

/* Why a sandbox was offered less than the upstream has. */
struct hold {
    struct str fields; /* of its log entry; empty if nothing is held back */
    struct sha256 id;
    struct str notice; /* that the release which a client would have taken is refused, or stripped */
    struct lead lead;
    const struct concern *concern; /* about that release; may be null */
};

MUST_CHECK bool judgement_describe_hold(struct arena *, const struct judgement *, struct hold *out,
                                        struct err *);
