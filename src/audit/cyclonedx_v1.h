/* Renderer 1. Logs hold the digests of its documents, so its bytes never change. */
#pragma once

#include "audit/inventory.h"

MUST_CHECK bool cyclonedx_v1_render(struct arena *, const struct inventory *, struct str *out, struct err *);
