/* Holds the SBOM in evidence to its entries. */
#pragma once

#include "audit/evidence.h"
#include "audit/render.h"

/* Its `sbom` entry, or null. */
const struct proven_entry *evidence_seal(const struct evidence *);
/* The records must have been checked. */
MUST_CHECK bool evidence_inventory(const struct evidence *, struct inventory *out, struct err *);

/* Three ways: component by component, by the sealed digest, and by rendering it again. `rendered` is false if
 * the last was left out because a later Sandgate sealed it. */
MUST_CHECK bool evidence_check_sbom(const struct evidence *, const struct inventory *, bool *rendered,
                                    struct err *);

/* The SBOM of verified evidence in any format, as the gate would give it. */
MUST_CHECK bool evidence_sbom_as(const struct evidence *, enum sbom_format, struct str *out, struct err *);
