/* Package URLs: pkg:TYPE/NAMESPACE/NAME@VERSION?QUALIFIERS#SUBPATH. Of the rules for single types, those of
 * npm and pypi are applied; npm names keep their case, since JSONPath and jsonpath are two packages. */
#pragma once

#include "base/buf.h"

#define PURL_TEXT_MAX (8 * KIB)
#define PURL_QUALIFIERS_MAX 32

struct purl_qualifier {
    struct str key, value;
};

/* Every part is decoded, and empty if it is absent. */
struct purl {
    struct str type, namespace, name, version, subpath;
    const struct purl_qualifier *qualifiers;
    size_t qualifier_count;
};

/* The parts come out in their canonical form, in the arena. */
MUST_CHECK bool purl_parse(struct arena *, struct str text, struct purl *out, struct err *);
/* Checks the parts and gives the canonical text. */
MUST_CHECK bool purl_build(struct arena *, const struct purl *, struct str *out, struct err *);

/* The purl of a checked npm name or a normalised Python one: "@s/p" gives "pkg:npm/%40s/p". An empty version
 * is left out. Allocates nothing of its own. */
void buf_add_purl(struct buf *, const char *type, struct str name, struct str version);
