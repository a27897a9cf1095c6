/* What differs between the packages of two SBOMs. */
#pragma once

#include "audit/sbom_file.h"

enum difference_kind {
    DIFFERENCE_ADDED,
    DIFFERENCE_REMOVED,
    DIFFERENCE_VERSION,
    DIFFERENCE_BYTES, /* one version, but a file that the other side lacks; only where both give hashes */
    DIFFERENCE_KINDS,
};

struct difference {
    enum difference_kind kind;
    const struct sbom_item *from, *to; /* one is null for what was added or removed */
};

typedef LIST(struct difference) difference_list;

/* By ecosystem and name. It sorts both lists, and the result points into them. Versions of one name that only
 * one side has are paired from the lowest up, and the rest count as added or removed. */
MUST_CHECK bool sbom_compare(struct arena *, sbom_item_list *from, sbom_item_list *to, difference_list *out,
                             struct err *);
