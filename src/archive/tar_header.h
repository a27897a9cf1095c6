/* The two kinds of header in a tar, blocks and pax records, as far as all installers read them alike. */
#pragma once

#include "archive/unpack.h"
#include "base/buf.h"

#define TAR_BLOCK 512
#define TAR_OCTAL_SIZE_MAX ((int64_t)077777777777)

struct tar_block {
    char name[100], mode[8], uid[8], gid[8], size[12], mtime[12], checksum[8], type, link[100], magic[8];
    char user[32], group[32], major[8], minor[8], prefix[155], unused[12];
};
_Static_assert(sizeof(struct tar_block) == TAR_BLOCK, "a block has no padding");

/* A text field, up to its NUL. */
#define TAR_TEXT(field) ((struct str){ (field), strnlen((field), sizeof(field)) })

static inline struct str tar_block_bytes(const struct tar_block *block)
{
    return (struct str){ (const char *)block, TAR_BLOCK };
}

static inline size_t tar_padding(int64_t size)
{
    return (size_t)(-size & (TAR_BLOCK - 1));
}

bool tar_block_has_checksum(const struct tar_block *);
bool tar_block_is_ustar(const struct tar_block *);
/* Refuses a block that some installer would pass over, stop at, or give another name or size. */
MUST_CHECK bool tar_block_check(const struct tar_block *, enum packing, int64_t *size, struct err *);
/* Mends the checksum too. */
void tar_block_set_size(struct tar_block *, size_t size);

/* What extended headers say of the next member. The texts are borrowed, and empty if not given. */
struct tar_overrides {
    struct str path, link;
    struct str size_record; /* all of it, with its length and its newline */
    int64_t size;
};

MUST_CHECK bool tar_read_pax(struct str records, enum packing, struct tar_overrides *, struct err *);
/* The content of a GNU long name. */
MUST_CHECK bool tar_read_long_name(struct str content, struct str *out, struct err *);
