/* Which earlier releases a release follows on from, worked out once for a listing. A release comes after the
 * highest stable one that is lower and no younger, so a backport follows its own line. */
#pragma once

#include "model/ecosystem.h"

struct release {
    file_list files;
    int64_t ms; /* of its first file */
    bool is_prerelease, is_attested;

    /* Each may be null. */
    const struct release *before;
    const struct release *last_attested, *first_attested; /* among those before it */
    const struct release *leap;                           /* far back, so that a search takes few steps */
    size_t depth;                                         /* how many are before it */
};

/* By position in the listing, whose files have their dates. */
MUST_CHECK bool releases_of(struct arena *, const struct ecosystem *, const struct listing *,
                            const struct release *const **out, struct err *);

/* The last release before it that had been out for that long when it came, or else the first of all.
 * Comparing with that one keeps a hijacker's releases from vouching for each other. Null if none is before
 * it. */
const struct release *release_baseline(const struct release *, int64_t age_ms);

/* The file that is most like one of another release: the same kind of wheel, or the sdist. */
const struct listed_file *release_counterpart(const struct release *, const struct listed_file *);
