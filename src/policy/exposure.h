/* What a package's advisories mean for each of its files, worked out once so that a verdict costs nothing. */
#pragma once

#include "model/advisory.h"
#include "model/ecosystem.h"

/* Each may be null. */
struct exposure {
    const struct advisory *malware;
    const struct advisory *worst; /* of the vulnerabilities that it has */
    const struct advisory *fixes; /* the worst of those that it is the fix for */
};

/* For any version, or the name as a whole. */
struct exposure exposure_of(const advisory_list *, struct str version);
/* By position in the listing; `*out` is null if there are no advisories. */
MUST_CHECK bool exposures_of(struct arena *, const struct ecosystem *, const advisory_list *,
                             const struct listing *, const struct exposure **out, struct err *);

/* A record that no one has rated counts as high. */
enum severity advisory_weight(const struct advisory *);
