/* What the kernel knows of this host's paths. */
#pragma once

#include "isolate/trail.h"

struct host_mount {
    struct str device, type;
    const char *root, *point; /* which folder of the file system is shown, and where */
};
typedef LIST(struct host_mount) host_mount_list;

MUST_CHECK bool host_mounts(struct arena *, host_mount_list *out, struct err *);

/* Adds the other places where bind mounts show `path`, or a part of what is in it. */
MUST_CHECK bool host_aliases(struct arena *, const host_mount_list *, const char *path, path_list *out,
                             struct err *);

/* Adds the Unix sockets that are bound to an absolute path in our network namespace. */
MUST_CHECK bool host_sockets(struct arena *, path_list *out, struct err *);
