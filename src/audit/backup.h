/* A copy of a data folder as it was at one moment, without its cache; and the way back. */
#pragma once

#include "audit/audit.h"
#include "audit/backup_manifest.h"
#include "audit/verify.h"

/* Writers go on meanwhile. The folder `dest` must not exist, and appears only once it is whole. */
MUST_CHECK bool backup_create(struct audit *, struct arena *, const char *dest, bool with_key,
                              struct backup_manifest *out, struct err *);

/* Checks the files against the manifest and verifies the log before anything takes its place in `data`, which
 * must hold no log. Without keys in `trusted`, the manifest's is taken. */
MUST_CHECK bool backup_restore(struct arena *, const char *backup, const char *data,
                               const struct verification *trusted, struct backup_manifest *out, struct err *);
