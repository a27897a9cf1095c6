/* Where a wheel's members are installed, and what Python makes of a file in that place. It holds for every
 * system at once, so case, the kind of slash, and a name's final dots and spaces do not count. */
#pragma once

#include "base/arena.h"

struct place {
    enum area {
        AREA_SITE,    /* site-packages */
        AREA_SCRIPTS, /* beside the interpreter */
        AREA_HEADERS,
        AREA_PREFIX, /* anywhere else in the environment */
    } area;
    enum placement {
        PLACED_AT_ROOT,
        PLACED_BY_SCHEME, /* NAME.data/purelib and the like */
        PLACED_AS_DATA,   /* NAME.data/data, with the area's path spelled out */
    } placement;
    struct str path;  /* within the area, as the member spells it */
    struct str plain; /* the same in lower case, and without its oddities */
};

enum role {
    ROLE_NONE,
    ROLE_PTH,
    ROLE_START,
    ROLE_STARTUP, /* a module that is imported at every start, or a file that says where those come from */
    ROLE_INTERPRETER,
};

MUST_CHECK bool layout_place(struct arena *, struct str member, struct place *out, struct err *);
enum role layout_role(const struct place *);

/* Whether a file, by its plain path from a folder of sys.path, is part of a module that every start imports.
 */
bool layout_is_startup_module(struct str plain);

/* `path` as seen from `folder`, without "." and "..", and with slashes for backslashes. It is empty if it
 * leads outside. */
MUST_CHECK bool layout_join(struct arena *, struct str folder, struct str path, struct str *out,
                            struct err *);
/* Without the slash; empty at the top. */
struct str layout_folder(struct str path);
