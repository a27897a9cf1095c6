/* The members of a `deliver` entry. */
#pragma once

#include "gate/trial.h"

#define RECEIPT_MAX (4 * KIB)

/* `delivered` is the original's pin, or that of its stripped copy. */
MUST_CHECK bool receipt_emit(struct buf *, const struct finding *, const struct profile *,
                             const struct pin *original, const struct pin *delivered, struct err *);
