/* Poetry's version constraints, "^1.2 || ~2.0", as PEP 440 specifiers. */
#pragma once

#include "base/arena.h"

/* PEP 440 has no "or", so alternatives become the one range that spans them all. `widened` says that it
 * may hold versions that none of them does. Any version at all gives the empty text. */
MUST_CHECK bool poetry_range_translate(struct arena *, struct str text, struct str *out, bool *widened,
                                       struct err *);
