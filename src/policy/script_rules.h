/* The patterns that mark install-time code as risky. They do not change once loaded, and any number of
 * threads may match at once. */
#pragma once

#include "model/inspection.h"

#define UNREAD_RULE "unread" /* the id of the built-in finding */

struct script_rules;

/* The shipped rules, and those in scripts/ of `rules_dir`, which may be null. A fault in one, or one that
 * fails its own cases, is ERR_INVALID, with file and line. */
MUST_CHECK struct script_rules *script_rules_load(const char *rules_dir, struct err *);
void script_rules_free(struct script_rules *);

/* Changes whenever script_rules_load could give another result. It reads no file, so it can be polled. */
struct sha256 script_rules_fingerprint(const char *rules_dir);
/* Of all that bears on findings. */
const struct sha256 *script_rules_digest(const struct script_rules *);

/* Adds a finding for each rule that matches, with all its texts in the arena. The list stays in order, the
 * worst first, and keeps the worst SCRIPT_FINDINGS_MAX. Code that could not be read or matched to its end is
 * a finding too. */
MUST_CHECK bool script_rules_match(const struct script_rules *, struct arena *, const struct script *,
                                   script_finding_list *, struct err *);

/* Runs the cases of every rule, which loading does only for those that are not shipped. */
MUST_CHECK bool script_rules_prove(const struct script_rules *, struct err *);
