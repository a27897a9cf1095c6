/* Python's requirements (PEP 508): `NAME[EXTRAS] SPECIFIERS ; MARKER` or `NAME[EXTRAS] @ URL ; MARKER`. */
#pragma once

#include "model/need.h"
#include "model/pep440_specifier.h"

#define PEP508_TEXT_MAX (16 * KIB)

/* The parts as they are written, borrowed from the parsed text, and empty if they are absent. */
struct pep508 {
    struct str name;
    str_list extras;
    struct str range; /* without parentheses */
    struct pep440_specifiers specifiers;
    struct str url;
    const struct marker *marker;
};

MUST_CHECK bool pep508_parse(struct arena *, struct str text, struct pep508 *out, struct err *);

/* As strictly. It is NEED_REQUIRED, or NEED_CONDITIONAL with a marker; a URL of any kind is FROM_URL, and
 * stands in `range`. The need borrows from the text. */
MUST_CHECK bool pep508_need(struct arena *, struct str text, struct need *out, struct err *);
