/* A package that may not be delivered, found inside a file or behind its name. */
#pragma once

#include "model/examination.h"
#include "policy/standing.h"

struct stowaway {
    const struct passenger *passenger; /* null if there is none */
    const struct entry *denial;        /* null if it is only malware */
};

/* One that is denied comes before one that is malware. Other rules do not reach inside a file: what its
 * author bundled is as old, and as much allowed, as the file is. */
MUST_CHECK bool stowaway_find(struct arena *, const struct policy *, const struct dialect *,
                              const struct examination *, int64_t now_ms, struct stowaway *out, struct err *);
