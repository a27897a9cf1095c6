/* Texts that log entries name by their SHA-256. They never change and are never evicted. */
#pragma once

#include "base/hash.h"
#include "store/db.h"

MUST_CHECK bool records_put(struct db *, struct str body, struct sha256 *digest, struct err *);
/* The log says that it exists, so one that is missing or altered is ERR_MISMATCH. */
MUST_CHECK bool records_get(struct db *, struct arena *, struct str digest_hex, struct str *body,
                            struct err *);
