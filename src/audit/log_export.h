/* Writes the log into a folder in the layout of c2sp.org/tlog-tiles, or brings such a folder up to date. It
 * needs no key, and gates may run meanwhile. At every moment the folder holds all that its checkpoint signs.
 */
#pragma once

#include "audit/log_source.h"
#include "base/signed_note.h"
#include "store/db.h"

struct export_report {
    struct checkpoint head;
    int64_t tiles, records; /* the files that were written */
};

/* A folder that has records is kept complete even without `with_records`. ERR_MISMATCH: the database's log is
 * damaged, or the folder holds one that it does not continue, and is then left alone. */
MUST_CHECK bool log_export(struct db *, const char *dir, bool with_records, struct export_report *,
                           struct err *);
/* The same from a published log, whose tiles and records are held to its checkpoint before they are written.
 */
MUST_CHECK bool log_export_published(struct log_source *, const char *dir, bool with_records,
                                     struct export_report *, struct err *);
