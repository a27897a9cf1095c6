/* The packages that an SBOM lists: CycloneDX or SPDX in JSON, ours or any other with purls. Of an evidence
 * file, the SBOM in it is read, unverified. */
#pragma once

#include "base/arena.h"

#define SBOM_FILE_MAX (1024 * MIB)
#define SBOM_NESTING_MAX 16 /* of components in components */

/* What the document does not give is empty. Hashes are in lower-case hex. */
struct sbom_item {
    struct str purl;                /* canonical, without qualifiers or a subpath */
    struct str type, name, version; /* from the purl: "npm", "@acme/ui", "1.0.0". The type may be any */
    struct str file;
    struct str sha256, sha512;  /* of the delivered bytes */
    struct str original_sha256; /* if those are a stripped copy */
};

typedef LIST(struct sbom_item) sbom_item_list;

/* In the document's order. Left out are what has no purl, the project that it describes, and what it marks as
 * bundled in another file. Bad input is ERR_INVALID, as "NAME:LINE: cause". */
MUST_CHECK bool sbom_file_parse(struct arena *, const char *name, struct str bytes, sbom_item_list *out,
                                struct err *);

/* Whether the bytes are JSON that calls itself CycloneDX, SPDX or evidence. Only a lack of memory fails. */
MUST_CHECK bool sbom_file_detect(struct arena *, struct str bytes, bool *is_sbom, struct err *);
