/* A wheel's RECORD: a CSV file with the path, the hash and the size of each member. */
#pragma once

#include "archive/repack.h"
#include "base/map.h"

#define RECORD_MAX (64 * MIB)

/* `revisions` leads from a member's path to its struct revision. All other rows stay byte for byte. */
MUST_CHECK bool record_mend(struct arena *, struct str text, const struct map *revisions, struct str *out,
                            struct err *);
