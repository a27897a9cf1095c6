/* One version's document: written for clients, and read for the facts record. */
#pragma once

#include "npm/packument.h"

/* Splices the upstream's members, with `dist` pointing at the gate. */
void manifest_emit(struct buf *, const struct view *, const struct listed_file *, bool abbreviated);

MUST_CHECK bool manifest_declare(struct arena *, const struct listed_file *, struct declared *out,
                                 struct err *);
