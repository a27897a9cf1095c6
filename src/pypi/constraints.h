/* pip's constraints, which narrow what is required and require nothing themselves. */
#pragma once

#include "pypi/intake.h"

/* The map is by name, and starts empty. */
MUST_CHECK bool constraints_add(struct map *constraints, struct intake *, struct need);
/* To the intake's specs from `first` on. */
MUST_CHECK bool constraints_apply(const struct map *constraints, struct intake *, size_t first);
