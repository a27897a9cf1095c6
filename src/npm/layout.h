/* What a tarball's member is to a client, by its path alone. */
#pragma once

#include "base/buf.h"

enum part {
    PART_OTHER,
    PART_MANIFEST,
    PART_GYP,        /* binding.gyp, or anything in a folder of that name */
    PART_SHRINKWRAP, /* npm-shrinkwrap.json */
    PART_LOCKFILE,   /* package-lock.json, which npm takes for a shrinkwrap if it has been promised one */
    PART_YARN_NOTES, /* .yarn-metadata.json, in which Yarn 1 trusts itself to have left a copy of the manifest
                      */
};

struct spot {
    enum part part;
    struct str folder; /* of the innermost package around it: "" or "node_modules/a/" */
};

/* An installed path is a member's without its root folder. */
struct spot layout_locate(struct str installed_path);

/* One spelling for the paths that a file system without case takes for one. It is never longer. */
void buf_add_folded(struct buf *, struct str path);
