/* What unpack and repack need of a format; tar_reader.h and zip_reader.h each give one. */
#pragma once

#include "archive/stream.h"
#include "archive/unpack.h"
#include "base/buf.h"

/* A member as its headers have it. The texts are valid until the next entry. */
struct entry {
    enum member_kind kind;
    struct str name, link;
    bool is_hard_link;
    int64_t size;
};

/* The start of each format's own reader. */
struct format {
    /* Goes to the start. A pass over an archive that is `known` to be sound skips what it can. */
    MUST_CHECK bool (*rewind)(struct format *, bool known, struct err *);
    /* Checks what is left of the current entry. */
    MUST_CHECK bool (*leave)(struct format *, struct err *);
    /* The name is empty at the end. */
    MUST_CHECK bool (*next)(struct format *, struct entry *out, struct err *);
    /* As stream_take, within the current entry. */
    MUST_CHECK bool (*take)(struct format *, int64_t limit, struct str *out, struct err *);
    bool is_zip;
};

struct format *unpack_format(struct unpacker *);

static inline bool too_many_members(struct err *err)
{
    return err_set(err, ERR_TOO_BIG, "the archive is over the limit of %d members", UNPACK_MEMBERS_MAX);
}
