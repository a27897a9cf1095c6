/* The packages in memory, within a budget; the one used longest ago goes first. */
#pragma once

#include "gate/package.h"

struct catalog;

MUST_CHECK struct catalog *catalog_new(size_t budget, struct err *);
void catalog_free(struct catalog *);

/* Gives the caller a reference, or null. One of an earlier generation is dropped. */
struct package *catalog_get(struct catalog *, const struct sha256 *key, int64_t generation);
/* Replaces the package of the same name. */
MUST_CHECK bool catalog_put(struct catalog *, struct package *, struct err *);
/* The same, unless that one was confirmed later. */
MUST_CHECK bool catalog_offer(struct catalog *, struct package *, struct err *);
void catalog_forget(struct catalog *, const struct sha256 *key);
/* Call when a package has grown. */
void catalog_reweigh(struct catalog *, struct package *);
