/* Which releases a listing should hide for their trees, and which refused ones it should leave in, so that a
 * client's own choice lands on a clean tree or on a refusal that explains. */
#pragma once

#include "gate/expedition.h"

/* About all files of one version. */
struct steer {
    struct facts facts; /* of the file that speaks for them */
    bool is_hidden;
    bool is_likely_wanted; /* by a range that is more than a guess */
    struct str fallback;   /* the clean version to which a range has stepped over it, if one has */
};

/* It points into the expedition. */
struct steering {
    const struct package_facts *package;
    int64_t now_ms;
    struct map steers; /* by version */
    struct term term;
};

/* For one version or tag or, if the selector is empty, for all the ranges by which a client is likely to
 * come. A fault in a tree steers nothing, and ends the term at once. */
MUST_CHECK bool steering_find(struct expedition *, struct chart *, struct str selector, struct steering *out,
                              struct err *);
