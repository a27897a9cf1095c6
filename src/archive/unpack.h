/* Reads a package file's members inside the jail, strictly: whatever two installers could read differently is
 * ERR_INVALID, and an archive over a limit is ERR_TOO_BIG. Either may come as late as the end. */
#pragma once

#include "archive/child.h"

#define UNPACK_SIZE_MAX (16 * GIB)
#define UNPACK_MEMBERS_MAX 500000
#define UNPACK_PATH_MAX (4 * KIB)
#define UNPACK_DEPTH_MAX 128
#define UNPACK_LINKS_MAX 50000
#define UNPACK_LINK_TEXT_MAX (16 * MIB)
/* No stretch of a file unpacks to more than this many times its size plus the allowance. A ratio for the
 * whole file would let a bomb hide behind padding, and would show only at the end. */
#define UNPACK_RATIO_MAX 100
#define UNPACK_ALLOWANCE (GIB / 4)
#define UNPACK_SLOW_ALLOWANCE (GIB / 16) /* for bzip2 and xz */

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
    /* As unpacking would name it, root folder and all: "./a//b" is "a/b". It stays inside the archive.
     * In a tarball every file has a root, which may be ".": npm's clients install "./a" and "a" as "a". */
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
/* Its next bytes, from 1 up to `limit`, which are valid until the next call. There are none at its end. */
MUST_CHECK bool unpack_take(struct unpacker *, size_t limit, struct str *out, struct err *);
/* Starts again at the first member. What a whole pass has checked is not unpacked again, if it can be
 * skipped. */
MUST_CHECK bool unpack_rewind(struct unpacker *, struct err *);

struct link {
    struct str path, target; /* as in its member */
};

typedef LIST(struct link) link_list;

/* Those seen so far, in order. They last as long as the arena. */
const link_list *unpack_links(const struct unpacker *);
