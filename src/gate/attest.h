/* Verifies a file's signatures and attestations, under a mandate's trust root. */
#pragma once

#include "gate/package.h"
#include "gate/parts.h"

/* The outcome goes to the package and, unless it is quickly found again, to the store. The file is downloaded
 * only if its listing lacks the hash that attestations name. */
MUST_CHECK bool attest_file(struct gate *, struct mandate *, struct package *, const struct listed_file *,
                            int64_t deadline_ms, struct err *);
