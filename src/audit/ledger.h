/* Holds the stored sandboxes, and the indexes by which entries are found, to the log, without remembering any
 * sandbox. Each fact that an entry states is hashed under a key that is new in each process, and added to a
 * sum; each fact that is stored is taken off it. Only equal sets of facts leave zero, but for a chance of
 * 2^-64. */
#pragma once

#include "store/log_rows.h"

/* Start with `{ .db = db }`, within one snapshot. */
struct ledger {
    struct db *db;
    uint64_t sandboxes, kinds;
};

/* For each entry, once it has passed entry_check_row. */
MUST_CHECK bool ledger_add(struct ledger *, const struct log_row *, struct err *);
/* If something is left, it goes through the sandboxes one by one, to name the fault in ERR_MISMATCH. */
MUST_CHECK bool ledger_settle(struct ledger *, struct err *);
