/* Which of the gate's own entries bear on one sandbox. `close` entries sign the choice, so for a sandbox that
 * is sealed it must never change. */
#pragma once

#include "audit/evidence.h"
#include "store/db.h"

/* Fills `gate_entries`, in the log's order and without proofs, for the entries that the evidence has. Every
 * query goes by an index, so the cost is that of the gate's entries of these kinds and not of the log. */
MUST_CHECK bool evidence_select_gate_entries(struct evidence *, struct db *, struct err *);

/* The index of the last entry of a kind that may be selected, or -1. */
MUST_CHECK bool evidence_newest_gate_entry(struct db *, int64_t *out, struct err *);

/* ERR_MISMATCH if one is there that could not have been selected, or if the `policy` entry of a policy that
 * judged the sandbox, or the order of a lift, is not. */
MUST_CHECK bool evidence_check_gate_entries(const struct evidence *, struct err *);
