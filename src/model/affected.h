/* The versions of one package that an OSV record covers. */
#pragma once

#include "model/dialect.h"

#define AFFECTED_SPANS_MAX 1000

struct affected;

/* `entries` is a checked JSON array of the record's `affected` entries for the package, and is borrowed. One
 * that has the wrong shape is ERR_INVALID. */
MUST_CHECK const struct affected *affected_read(struct arena *, const struct dialect *, struct str entries,
                                                struct err *);

/* A version that cannot be read cannot be shown to lie outside a range, so it counts as inside. */
bool affected_has(const struct affected *, struct str version);
bool affected_has_all(const struct affected *);
bool affected_has_fix(const struct affected *, struct str version);
void buf_add_affected(struct buf *, const struct affected *);
