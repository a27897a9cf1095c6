#pragma once

#include "audit/inventory.h"

/* Logged with each sealed SBOM. `log verify` renders each again, so a change to the bytes, or to the
 * licence list, is a new renderer beside this one. The second only adds what entries of the first's time do
 * not have, so one function is both. */
#define CYCLONEDX_RENDERER 2

/* CycloneDX 1.6 as indented JSON: a pure function of the inventory. sbom/README.md maps the fields. */
MUST_CHECK bool cyclonedx_render(struct arena *, const struct inventory *, struct str *out, struct err *);
