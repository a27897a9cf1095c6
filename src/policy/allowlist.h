/* An allowlist, indexed by name. It does not change once loaded, so threads may share it. */
#pragma once

#include "policy/entry.h"

struct allowlist;

/* All of them, in the order of their lines. */
const entry_list *allowlist_entries(const struct allowlist *);

/* Adds the entries whose name or glob fits, expired ones too. Allocates only if there are any. */
MUST_CHECK bool allowlist_match(struct arena *, const struct allowlist *, const struct dialect *,
                                struct str name, entry_list *out, struct err *);

/* Until when an exact `allow` entry holds for another package in this npm package's scope: TIME_NEVER, a
 * time, or 0 if there is none. */
int64_t allowlist_trusts_scope_until(const struct allowlist *, struct str name);
