/* Reads a package file's members inside the jail, strictly: whatever two installers could read differently is
 * ERR_INVALID, and an archive over a limit is ERR_TOO_BIG. Either may come as late as the end. */
#pragma once

#include "archive/child.h"

enum packing {
    PACKING_TARBALL, /* npm's: a tar, plain or in gzip */
    PACKING_WHEEL,   /* a ZIP */
    PACKING_SDIST,   /* a ZIP, or a tar that is plain or in gzip, bzip2 or xz */
};

struct member {
    enum member_kind {
        MEMBER_FILE,
        MEMBER_FOLDER,
        MEMBER_LINK, /* hard or symbolic */
    } kind;
    /* As unpacking would name it, root folder and all: "./a//b" is "a/b". It stays inside the archive. */
    struct str path;
    struct str target; /* of a link: the path that it leads to, spelled likewise; empty if that is outside */
    int64_t size;
    size_t index; /* counts the members */
};

struct unpacker;

/* It lives in the arena; unpack_close releases what libraries hold for it. */
MUST_CHECK struct unpacker *unpack_open(struct arena *, const struct child_input *, enum packing,
                                        struct err *);
void unpack_close(struct unpacker *);
DEFINE_AUTO(struct unpacker *, unpack_close);

/* The next member, valid until the next call; null once the whole archive has been found sound. */
MUST_CHECK bool unpack_next(struct unpacker *, const struct member **out, struct err *);
/* The current file's first `limit` bytes, at most once for each member. */
MUST_CHECK bool unpack_read(struct unpacker *, struct arena *, size_t limit, struct str *out, struct err *);
/* Starts again at the first member. What a whole pass has checked is not unpacked again, if it can be
 * skipped. */
MUST_CHECK bool unpack_rewind(struct unpacker *, struct err *);
