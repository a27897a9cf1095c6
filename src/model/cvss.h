/* CVSS base scores, from the vectors of versions 2, 3.0, 3.1 and 4.0. */
#pragma once

#include "model/advisory.h"

struct cvss {
    int version; /* 2, 3 or 4 */
    int score_tenths;
    enum severity severity; /* a score of 0 is low */
};

/* False for a vector that is malformed. */
MUST_CHECK bool cvss_score(struct str vector, struct cvss *out);
