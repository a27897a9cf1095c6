#pragma once

#include "audit/inventory.h"

/* CycloneDX 1.6 as indented JSON: a pure function of the inventory. sbom/README.md maps the fields. */
MUST_CHECK bool cyclonedx_render(struct arena *, const struct inventory *, struct str *out, struct err *);
