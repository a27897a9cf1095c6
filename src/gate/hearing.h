/* A case of the review queue, judged anew under the policy that is in force. Each step leaves its verdict,
 * which is on the release itself: its tree counts only for the rule `dependency`. */
#pragma once

#include "gate/concern.h"
#include "gate/gate.h"

/* `AUTO(hearing_end) struct hearing hearing = { 0 };` */
struct hearing {
    const struct matter *matter;
    struct expedition *expedition;
    const struct profile *profile;
    struct chart *chart;
    struct facts facts;
    struct verdict verdict;
    int64_t now_ms;
};

/* Judges the name and the version alone. It borrows the matter. */
MUST_CHECK bool hearing_begin(struct gate *, const struct matter *, struct hearing *out, struct err *);
void hearing_end_p(struct hearing *);

/* With the listing that the gate has. ERR_NOT_FOUND if it has none. */
MUST_CHECK bool hearing_recall(struct hearing *, struct err *);
/* With the upstream's listing, though no allowlist admits the name. */
MUST_CHECK bool hearing_load(struct hearing *, struct err *);

/* After either of those. The first adds what the file needs and its licence; the second downloads it, scans
 * its code and verifies its provenance, though it is refused whatever those show. */
MUST_CHECK bool hearing_look_inside(struct hearing *, struct err *);
MUST_CHECK bool hearing_examine(struct hearing *, struct err *);
