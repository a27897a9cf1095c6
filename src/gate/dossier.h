/* What the store has on a package beside its listing: advisories, a past miss, its scope's history. It is
 * read when the package is loaded, so whoever changes it from outside moves cache_generation. */
#pragma once

#include "gate/package.h"
#include "gate/parts.h"

/* For a package that is dated, and not yet shared. */
MUST_CHECK bool dossier_read(struct gate *, struct package *, struct err *);

MUST_CHECK bool dossier_add_scope_use(struct gate *, struct package *, int64_t used_ms, struct err *);
/* Remembers that the caller asked for it, if the upstream has said outright that there is no such name. */
void dossier_note_miss(struct gate *, const struct caller *, const struct package *);
/* The same for the dependency that a walk's flaw blames, which no client will now ask for. It may be null. */
void dossier_note_missing_culprit(struct gate *, const struct caller *, const struct flaw *);
