/* A lockfile inside a package, which npm obeys word for word, whatever registry it has been given. */
#pragma once

#include "base/arena.h"

#define SHRINKWRAP_MAX (32 * MIB)
#define SHRINKWRAP_DEPTH_MAX 32 /* of `dependencies` within each other */

struct shrinkwrap {
    bool is_route; /* an entry names an address or a folder, or has an install script of its own */
    struct str stray_name, stray_address; /* the first address that is no registry's for that very package */
    str_list scripted;                    /* the entries with install scripts, as JSON */
};

/* Reads any lockfile version. Entries marked `dev` count, since npm works such marks out anew and installs
 * them. The result borrows from the text. */
MUST_CHECK bool shrinkwrap_read(struct arena *, struct str text, struct shrinkwrap *out, struct err *);
