/* What a package in memory knows from examining its files. Each piece comes from the store when the package
 * is loaded, or from whoever has just found it out. */
#pragma once

#include "gate/package.h"
#include "gate/parts.h"
#include "store/examination_rows.h"

/* Digests of all that the listing says on which an inspection, or a verification, depends. */
MUST_CHECK bool examinations_claim(const struct package *, const struct listed_file *, struct sha256 *out,
                                   struct err *);
MUST_CHECK bool examinations_basis(const struct package *, const struct listed_file *, struct sha256 *out,
                                   struct err *);

/* For a package that no other thread has yet. */
MUST_CHECK bool examinations_read(struct gate *, struct package *, struct err *);

/* Each copies what it is given. Where that could change a listing or a walk, those are worked out again. */
MUST_CHECK bool examinations_add_inspection(struct gate *, struct package *, const struct listed_file *,
                                            struct str text, struct err *);
MUST_CHECK bool examinations_add_copy(struct gate *, struct package *, const struct listed_file *,
                                      const struct copy *, struct err *);
MUST_CHECK bool examinations_add_provenance(struct gate *, struct package *, const struct provenance_row *,
                                            struct err *);

/* Null if nothing is known. */
static inline const struct examination *examination_of(const struct package *package,
                                                       const struct listed_file *file)
{
    return package->examinations[listing_position(&package->listing, file)];
}
