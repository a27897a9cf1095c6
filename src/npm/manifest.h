/* One version's document: written for clients, and read for the facts record. */
#pragma once

#include "npm/packument.h"

/* Splices the upstream's members, with `dist` pointing at the gate. */
void manifest_emit(struct buf *, const struct view *, const struct listed_file *, bool abbreviated);

/* Adds those of `license` or, if that has none, of `licenses`. */
MUST_CHECK bool manifest_licenses(struct arena *, struct str manifest, str_list *out, struct err *);

MUST_CHECK bool manifest_declare(struct arena *, const struct listed_file *, struct declared *out,
                                 struct err *);
