/* The ranked lists of popular names. They do not change once loaded, so threads may share them. */
#pragma once

#include "model/dialect.h"

struct popular;

/* 1 for the most popular; 0 for a name that is not listed. It takes constant time. */
size_t popular_rank(const struct popular *, const struct dialect *, struct str name);
/* Whether the name is in an npm scope that has a popular package. Likewise. */
bool popular_owns_scope(const struct popular *, const struct dialect *, struct str name);
