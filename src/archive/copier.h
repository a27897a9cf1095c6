/* Writes a copy of the archive that a reader is going through. Lockfiles pin the hashes of such copies, so
 * not one byte of what these write may ever change. */
#pragma once

#include "archive/format.h"
#include "archive/outlet.h"

/* The start of each format's own copier. The first two are about the reader's current member. */
struct copier {
    MUST_CHECK bool (*keep)(struct copier *, struct err *);
    MUST_CHECK bool (*replace)(struct copier *, struct str content, struct err *);
    MUST_CHECK bool (*finish)(struct copier *, struct err *);
};

MUST_CHECK struct copier *tar_copier_new(struct arena *, struct format *, struct outlet *, struct err *);
MUST_CHECK struct copier *zip_copier_new(struct arena *, struct format *, struct outlet *, struct err *);
