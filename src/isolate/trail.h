/* Everything that a path depends on. Whoever can replace one step of it decides where the path leads. */
#pragma once

#include "base/arena.h"

typedef LIST(const char *) path_list;

struct trail_step {
    const char *path; /* it has no link but, perhaps, its last name */
    bool is_link;
};

struct trail {
    LIST(struct trail_step) steps; /* the folders and links on the way, and the end if it exists */
    const char *end;               /* absolute, without links or dots */
    enum {
        TRAIL_FOUND,
        TRAIL_MISSING, /* `end` is where it would be made */
        TRAIL_BARRED,  /* `end` is a folder on the way that we may not enter */
    } state;
};

MUST_CHECK bool trail_follow(struct arena *, const char *path, struct trail *out, struct err *);

/* What `path` has beyond `folder`: "" or "/more". Null if it is not inside. Neither may have links or dots.
 */
const char *path_within(const char *path, const char *folder);
bool path_within_any(const char *path, const path_list *folders);
