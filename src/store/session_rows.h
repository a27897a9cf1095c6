/* The console's sessions as stored, each under the hash of its secrets. */
#pragma once

#include "store/db.h"

struct session_row {
    int64_t token_id;
    int64_t expires_ms;
    int64_t idle_until_ms; /* moves on with use */
};

MUST_CHECK bool session_rows_insert(struct db *, struct str sha256, const struct session_row *, struct err *);
/* ERR_NOT_FOUND if there is none. */
MUST_CHECK bool session_rows_find(struct db *, struct str sha256, struct session_row *out, struct err *);
MUST_CHECK bool session_rows_extend(struct db *, struct str sha256, int64_t idle_until_ms, struct err *);

MUST_CHECK bool session_rows_remove(struct db *, struct str sha256, struct err *);
MUST_CHECK bool session_rows_remove_ended(struct db *, int64_t now_ms, struct err *);
/* Leaves a token the `count` that were used last. */
MUST_CHECK bool session_rows_trim(struct db *, int64_t token_id, int64_t count, struct err *);
