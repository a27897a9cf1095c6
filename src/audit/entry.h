#pragma once

#include "base/hash.h"
#include "store/log_rows.h"

/* Only an entry's text is signed. This holds the columns by which it is stored and found to that text, and
 * gives its leaf hash; ERR_MISMATCH if they differ. */
MUST_CHECK bool entry_check_row(const struct log_row *, struct sha256 *leaf, struct err *);

/* The members by which an entry names records. Any may be empty. */
struct entry_digests {
    struct str record, inspection, policy;
    struct str sha256; /* of a record in `sbom` and `names`; in `deliver`, of the file */
};

/* entry_check_row, which finds those in the same pass. */
MUST_CHECK bool entry_check_and_read(const struct log_row *, struct sha256 *leaf, struct entry_digests *out,
                                     struct err *);

/* The text of a JSON value that is a digest, and so has no escapes. */
static inline struct str entry_digest(struct str value)
{
    return value.len >= 2 ? (struct str){ value.ptr + 1, value.len - 2 } : STR_NONE;
}
