/* A requirement as it stands in a published distribution. Its author can no longer mend it, and older
 * installers took much that PEP 508 does not. */
#pragma once

#include "model/need.h"

struct published {
    struct need need;
    bool understood; /* false: the need is a guess, and an installer may read something else */
};

/* Keeps as much as can be read. Specifiers that cannot are any version; a marker that cannot leaves the need
 * NEED_CONDITIONAL with a null marker. What may hold a URL is FROM_URL, even without a name, and what has
 * neither is FROM_NOWHERE. Only a limit, or a lack of memory, fails. */
MUST_CHECK bool published_read(struct arena *, struct str text, struct published *out, struct err *);

/* Takes the marker off the end and returns it; it is empty if there is none. */
struct str published_cut_marker(struct str *text);
