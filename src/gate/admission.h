/* Why a profile admits a name, or does not. */
#pragma once

#include "gate/gate.h"
#include "policy/standing.h"

/* `AUTO(admission_end) struct admission admission = { 0 };` */
struct admission {
    struct mandate *mandate; /* which the entries are in */
    const struct profile *profile;
    struct standing standing;
    const struct entry *root; /* if it is admitted by the closure: the entry, and one way from there */
    str_list path;
};
void admission_end_p(struct admission *);

MUST_CHECK bool gate_admission(struct gate *, struct arena *, struct str profile, const struct dialect *,
                               struct str name, struct progress, struct admission *out, struct err *);
