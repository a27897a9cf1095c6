/* Plans the files that an isolated command sees: the host's, read-only, with these exceptions. Name all the
 * writable folders first. */
#pragma once

#include "base/map.h"
#include "isolate/host_paths.h"

/* In the order in which they are mounted. */
enum layer_kind {
    LAYER_PINNED, /* mounted on itself: the kernel neither renames nor removes a mount point */
    LAYER_WRITABLE,
    LAYER_DRAFT, /* a folder whose changes are thrown away; read-only where the kernel has no overlays */
    LAYER_READ_ONLY,
    LAYER_REPLACED, /* a read-only file with other text */
    LAYER_HIDDEN,   /* an empty folder, or a file that cannot be opened */
    LAYER_KIND_COUNT,
};

struct layer {
    enum layer_kind kind;
    const char *path; /* without links, but for a pinned one */
    const char *text; /* of a replaced file */
};
typedef LIST(struct layer) layer_list;

struct layout {
    struct arena *arena;
    host_mount_list mounts;
    path_list writable;
    layer_list layers;
    struct map planned[LAYER_KIND_COUNT]; /* the paths of `layers` */
};

MUST_CHECK bool layout_start(struct arena *, struct layout *out, struct err *);

/* ERR_INVALID if the trail has a link that an earlier command could have planted. */
MUST_CHECK bool layout_check_links(const struct layout *, const struct trail *, struct err *);
/* ERR_INVALID for that too, and for a folder that would undo the isolation, such as "/". */
MUST_CHECK bool layout_allow_writing(struct layout *, const char *folder, struct err *);
/* Leaves alone a folder that is writable already, or missing. */
MUST_CHECK bool layout_allow_drafts(struct layout *, const char *folder, struct err *);
/* Whether the command could change what is found at that path, or put something there. */
bool layout_exposes(const struct layout *, const struct trail *);

/* These leave alone a path that does not exist. Otherwise they hold wherever mounts show it, and pin the way
 * to it. */
MUST_CHECK bool layout_hide(struct layout *, const char *path, struct err *);
MUST_CHECK bool layout_keep(struct layout *, const char *path, struct err *);
MUST_CHECK bool layout_replace(struct layout *, const char *path, const char *text, struct err *);
/* Hides a folder, and the targets of the links in it and in `depth` levels of sub-folders. */
MUST_CHECK bool layout_hide_tree(struct layout *, const char *path, int depth, struct err *);
/* Only what exists can be guarded. So if the command could create this, it is made now, empty. */
MUST_CHECK bool layout_reserve(struct layout *, const char *path, bool is_folder, struct err *);

bool layout_hides(const struct layout *, const char *resolved_path);

/* Hides the host's sockets too. ERR_INVALID if a writable folder is inside a hidden one. */
MUST_CHECK bool layout_finish(struct layout *, struct err *);
