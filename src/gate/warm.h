/* Fetches all that an offline gate needs to serve an install: it goes the way of each request, and stops
 * short of delivering or logging. */
#pragma once

#include "audit/sbom_file.h"
#include "gate/gate.h"
#include "model/project_file.h"

struct warm_plan {
    struct project_file project; /* with all that it depends on */
    sbom_item_list items;        /* these alone; each has a version, and is of an ecosystem that we have */
    str_list platforms;          /* globs for the tags of wheels; none means all */
    struct str profile;          /* empty for the default one */
    struct str replay;           /* the digest of a stored replay, by whose rules to judge; or empty */
};

enum warm_state {
    WARM_CACHED,
    WARM_SKIPPED, /* refused, but an install can do without it */
    WARM_REFUSED,
    WARM_FAILED,
};

struct warm_outcome {
    enum warm_state state;
    struct str subject; /* a purl or, where no release was found, what was asked for */
    struct str file;    /* may be empty */
    const char *rule;   /* of a refusal */
    struct str reason;  /* unless it is cached */
    int64_t bytes;      /* of the file and any stripped copy */
};

typedef LIST(struct warm_outcome) warm_outcome_list;

/* A refusal or a fault is an outcome, and the rest is warmed all the same. */
MUST_CHECK bool gate_warm(struct gate *, struct arena *, const struct warm_plan *, struct progress,
                          warm_outcome_list *out, struct err *);
