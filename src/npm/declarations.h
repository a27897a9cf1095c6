/* Dependencies as a manifest writes them, before their specs are read. */
#pragma once

#include "base/map.h"
#include "base/scan.h"
#include "model/need.h"

struct declaration {
    enum need_kind kind;
    struct str name, spec;
    const char *place; /* in the manifest's text */
};

/* Starts zeroed. More than NEEDS_MAX is ERR_TOO_BIG. */
struct declarations {
    LIST(struct declaration *) list;
    struct map by_name;
};

/* Adds an object's members that are strings; of several with one name the last counts. A name that an earlier
 * group has is left out, unless this spec differs and may leave the registry: Yarn 1 follows both. */
MUST_CHECK bool declarations_add_group(struct arena *, struct declarations *, struct str group,
                                       enum need_kind, struct err *);
/* Adds the optional dependencies, the required ones and the peers, which is how npm ranks them. */
MUST_CHECK bool declarations_add_manifest(struct arena *, struct declarations *, struct str manifest,
                                          struct err *);

MUST_CHECK bool declaration_to_need(struct arena *, const struct declaration *, struct need *out,
                                    struct err *);

/* A string's text, and a member's name of any length. Broken Unicode keeps its escapes, rather than coming
 * out empty and passing for "any version". */
MUST_CHECK bool string_text(struct arena *, struct str value, struct str *out, struct err *);
MUST_CHECK bool member_name(struct arena *, const struct scan_member *, struct str *out, struct err *);
