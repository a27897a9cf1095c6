/* Holds the index of first deliveries to the log, in one pass over each. Beyond 13 MiB it takes two bits for
 * each entry. A row that was added, removed or changed is ERR_MISMATCH. */
#pragma once

#include "store/log_rows.h"

struct arrivals_check;

/* Within the snapshot in which the entries are then read. */
MUST_CHECK struct arrivals_check *arrivals_check_begin(struct db *, struct arena *, struct err *);
/* For each entry, in order. */
MUST_CHECK bool arrivals_check_entry(struct arrivals_check *, const struct log_row *, struct err *);
MUST_CHECK bool arrivals_check_end(const struct arrivals_check *, struct err *);
