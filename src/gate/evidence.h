/* The documents in which an upstream vouches for its files: attestations, and its signing keys. Each comes
 * from the cache, or from one fetch however many wait. A cached one that is due still serves while the
 * upstream is down; that there is none does not. */
#pragma once

#include "gate/package.h"
#include "gate/parts.h"

/* `out` is empty if the upstream says that it has no such thing. */
MUST_CHECK bool evidence_attestations(struct gate *, struct arena *, const struct package *,
                                      const struct listed_file *, int64_t deadline_ms, struct str *out,
                                      struct err *);
MUST_CHECK bool evidence_at(struct gate *, struct arena *, const struct upstream *, struct str url,
                            int64_t deadline_ms, struct str *out, struct err *);

/* As mirrors answer that pass listings on, and know no more of the protocol than that. */
bool evidence_means_none(long status);
