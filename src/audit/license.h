/* What a package says its licence is, sorted by the SPDX list in sbom/license-ids.txt. */
#pragma once

#include "base/buf.h"

struct license {
    enum {
        LICENSE_IS_NAME,       /* any other text; it may be empty */
        LICENSE_IS_ID,         /* a known id, in any case */
        LICENSE_IS_EXPRESSION, /* well formed, and of known ids */
    } form;
    struct str text; /* with ids as the list spells them */
};

/* It may borrow from the text. */
MUST_CHECK bool license_read(struct arena *, struct str declared, struct license *out, struct err *);
/* Whether an SPDX 2.3 document can state it as it is. */
bool license_suits_spdx(struct license);

/* Add a component's member "licenses", acknowledged as declared. Empty text adds nothing. */
void emit_cyclonedx_license(struct buf *, struct license);
void emit_cyclonedx_licenses(struct buf *, struct str declared);
