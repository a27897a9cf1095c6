/* The verdicts on all files of a package, under one profile and at one moment. */
#pragma once

#include "gate/package.h"

struct judgement {
    const struct package *package;
    struct verdict *verdicts; /* by position in the listing */
    struct view view;
    size_t refused_count;
    int64_t valid_from_ms, valid_until_ms; /* between these, the same files are refused */
};

/* Without `explain`, the view gives only the rule as each refusal's reason. */
MUST_CHECK bool judge_package(struct arena *, const struct package *, const struct profile *, int64_t now_ms,
                              bool explain, struct judgement *out, struct err *);

/* Why a sandbox was offered less than the upstream has. */
struct hold {
    struct str fields; /* of its log entry; empty if nothing is held back */
    struct sha256 id;
    struct str notice; /* the refusal of the release that a client would have taken, if that is held */
};

MUST_CHECK bool judgement_describe_hold(struct arena *, const struct judgement *, struct hold *out,
                                        struct err *);

/* The purl of the release that a client gets when it names no version; empty if that is refused. */
MUST_CHECK bool judgement_offer(struct arena *, const struct judgement *, struct str *out, struct err *);
