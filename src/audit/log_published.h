/* What a gate shows of its log: the other end of a log_source. */
#pragma once

#include "audit/audit.h"

/* The checkpoint, a tile, the hand-overs or the key. Any other path is ERR_NOT_FOUND. */
MUST_CHECK bool log_published_read(struct audit *, struct arena *, struct str path, struct str *out,
                                   struct err *);
