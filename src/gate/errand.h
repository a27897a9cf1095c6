/* One fetch for a walk, as a job, so that a walk can have many under way and walks can share them. */
#pragma once

#include "gate/load.h"
#include "policy/atlas.h"

/* A finished errand's data. */
struct errand {
    struct gate *gate;
    struct subject subject;
    enum lack_kind kind;
    const struct listed_file *file;
    bool may_download;
    enum urgency urgency;

    struct loaded loaded; /* the package that the file is of, or the result */
    struct str summary;
};

/* `package` is the one that the lack's chart was drawn from, if there is one. The job comes to the inbox with
 * the lack as its tag. */
MUST_CHECK bool errand_start(struct gate *, const struct subject *, struct package *package, struct lack *,
                             enum urgency, struct inbox *, struct err *);
