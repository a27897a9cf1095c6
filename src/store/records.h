/* Texts that log entries name by their SHA-256. They never change and are never evicted. */
#pragma once

#include "base/hash.h"
#include "store/db.h"

MUST_CHECK bool records_put(struct db *, struct str body, struct sha256 *digest, struct err *);
/* The log says that it exists, so one that is missing or altered is ERR_MISMATCH. */
MUST_CHECK bool records_get(struct db *, struct arena *, struct str digest_hex, struct str *body,
                            struct err *);
/* The two halves of that. */
MUST_CHECK bool records_check_stored(struct db *, struct str digest_hex, struct err *);
MUST_CHECK bool records_check_body(struct str digest_hex, struct str body, struct err *);

/* All of them, found as records_get finds them. The texts are valid until the next row. */
struct rows records_select_all(struct db *);
bool records_next(struct rows *, struct str *digest_hex, struct str *body);
