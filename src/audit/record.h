/* The facts about one delivered file. A `deliver` entry names its record by digest, which keeps entries
 * small and lets an SBOM be made from the log alone. */
#pragma once

#include "model/facts.h"

#define RECORD_VERSION 1
#define RECORD_MAX (8 * MIB)

struct record {
    const char *ecosystem;
    struct str name, upstream;
    struct str upstream_host; /* links to it are left out */
    const struct listed_file *file;
    int64_t size;
    struct sha256 sha256;
    struct digest sha512;
    struct declared declared;
};

MUST_CHECK bool record_text(struct arena *, const struct record *, struct str *out, struct err *);
