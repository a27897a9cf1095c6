/* The versions that a range or a tag can stand for, in the order of npm's preference. */
#pragma once

#include "model/listing.h"

MUST_CHECK bool npm_candidates(struct arena *, const struct listing *, struct str range, file_list *out,
                               struct err *);
