/* Admin tokens as stored. Each repeats what the log says, and `log verify` holds it to that. */
#pragma once

#include "store/db.h"

struct token_row {
    int64_t id; /* the index of the log entry that made it */
    struct str sha256, role, name;
    int64_t created_ms, expires_ms; /* the second may be TIME_NEVER */
    int64_t revoked;                /* the index of the entry that revoked it, or 0 */
};

MUST_CHECK bool token_rows_insert(struct db *, const struct token_row *, struct err *);
MUST_CHECK bool token_rows_revoke(struct db *, int64_t id, int64_t revoked, struct err *);

struct rows token_rows_select(struct db *, int64_t id);
struct rows token_rows_select_by_hash(struct db *, struct str sha256);
/* Oldest first. */
struct rows token_rows_select_all(struct db *);
/* The row's texts are valid until the next one. */
bool token_rows_next(struct rows *, struct token_row *out);
