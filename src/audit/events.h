/* The log entries that belong to no sandbox: changes to what the gate will allow. */
#pragma once

#include "audit/audit.h"

/* Keeps a profile's text and logs its digest, unless that is what was last logged for its name. */
MUST_CHECK bool audit_policy(struct audit *, struct str profile, struct str text, struct err *);

/* Opens a baseline of this length in place of any open one; a length of 0 only ends it. */
MUST_CHECK bool audit_baseline(struct audit *, int64_t length_ms, int64_t *until_ms, struct err *);

/* Commits a change that adds no entry, to learn whether the log could take one. */
MUST_CHECK bool audit_check_writable(struct audit *, struct err *);
