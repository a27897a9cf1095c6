/* What a package says its licence is, sorted by the SPDX list in sbom/license-ids.txt. */
#pragma once

#include "base/buf.h"

/* Adds a component's member "licenses", acknowledged as declared: a known id, in any case, as `license.id`;
 * a well-formed SPDX expression of known ids as `expression`; any other text as `license.name`. Empty text
 * adds nothing. */
void emit_cyclonedx_licenses(struct buf *, struct str declared);
