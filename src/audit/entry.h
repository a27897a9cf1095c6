#pragma once

#include "base/hash.h"
#include "store/log_rows.h"

/* Only an entry's text is signed. This holds the columns by which it is stored and found to that text, and
 * gives its leaf hash; ERR_MISMATCH if they differ. */
MUST_CHECK bool entry_check_row(const struct log_row *, struct sha256 *leaf, struct err *);
