/* Writes a changed copy of a sound archive, inside the jail. No compressor and no clock has a say in its
 * bytes, so every gate and every release makes the same copy: what is kept of a ZIP stays as it was
 * compressed, and all else is stored. */
#pragma once

#include "archive/unpack.h"

struct revision {
    enum {
        REVISION_KEEP,
        REVISION_DROP,
        REVISION_REPLACE,
    } action;
    struct str content;
};

struct reviser {
    /* Asked once for each member, with a revision that keeps it. It may unpack_read a file that it then drops
     * or replaces. The arena is the member's alone. */
    MUST_CHECK bool (*revise)(void *context, struct arena *, struct unpacker *, const struct member *,
                              struct revision *, struct err *);
    void *context;
};

/* Rewinds first. The copy leaves as the task's parts: a tar in gzip, or a ZIP. */
MUST_CHECK bool repack(struct unpacker *, struct reviser, struct err *);

/* The parent's side: runs a task that repacks, and writes the copy to `out_fd`. A copy of over `limit` bytes
 * is ERR_TOO_BIG. */
MUST_CHECK bool confined_repack(const struct child_task *, int archive_fd, int out_fd, int64_t limit,
                                struct err *);
