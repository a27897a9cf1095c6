/* A package as people name it on a command line: "npm:NAME[@RANGE]", "pypi:REQUIREMENT" or a purl. */
#pragma once

#include "model/dialect.h"
#include "model/need.h"

#define SPEC_TEXT_MAX (4 * KIB)

struct spec {
    const struct dialect *dialect;
    struct need need;
    bool locked; /* a lockfile names this very release, so no client would fall back from it */
};

typedef LIST(struct spec) spec_list;

/* ERR_INVALID says how to write one. The need may be FROM_URL or FROM_FOLDER, but never FROM_NOWHERE. It
 * may borrow from the text. */
MUST_CHECK bool spec_parse(struct arena *, struct str text, struct spec *out, struct err *);
/* The same, but a folder is an error too: no verdict would be given on it, so a slip would pass. */
MUST_CHECK bool spec_parse_to_check(struct arena *, struct str text, struct spec *out, struct err *);
