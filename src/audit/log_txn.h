/* One transaction on the log: it locks the head, adds entries together with the state changes that they
 * report, and signs once. Nothing of it exists until log_commit returns true. */
#pragma once

#include "audit/arrivals.h"
#include "audit/audit.h"
#include "base/map.h"
#include "store/sandbox_rows.h"

#define ENTRY_VERSION 1
#define ENTRY_MAX (4 * KIB - 1)

/* `AUTO(log_end) struct log_txn txn = { 0 };` */
struct log_txn {
    struct audit *audit;
    const struct signer *signer;
    struct loan loan;
    struct arena *arena;
    int64_t now_ms; /* the time of all its entries */
    struct merkle_tree tree;
    uint64_t size_before;
    struct indexer indexer;
    struct map sandboxes; /* by id: those whose counts are to be stored */
};

MUST_CHECK bool log_begin(struct audit *, struct log_txn *, struct err *);
MUST_CHECK bool log_commit(struct log_txn *, struct err *);
/* The same, for a change that outdates what gates have in memory. */
MUST_CHECK bool log_announce(struct log_txn *, enum news, struct err *);
void log_end_p(struct log_txn *);

/* The sandbox as it stands in this transaction, open or not. */
MUST_CHECK struct sandbox *log_sandbox(struct log_txn *, struct str id, struct err *);
/* Reads up to SANDBOX_IDS_MAX at once, so that log_sandbox need not. */
MUST_CHECK bool log_read_sandboxes(struct log_txn *, const struct str ids[], size_t count, struct err *);

/* `sandbox` is from log_sandbox, or null for an entry of the gate's own; `fields` is a run of JSON members.
 * ERR_DENIED for a closed sandbox and ERR_TOO_BIG leave the transaction usable. */
MUST_CHECK bool log_add(struct log_txn *, struct sandbox *, const char *kind, struct str fields,
                        struct err *);

static inline int64_t log_last_index(const struct log_txn *txn)
{
    return (int64_t)txn->tree.size - 1;
}
