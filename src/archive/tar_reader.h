/* Reads a tar member by member, and refuses any whose headers installers would put together differently. */
#pragma once

#include "archive/format.h"
#include "archive/tar_header.h"

#define TAR_EXTENSION_MAX MIB /* npm ignores a longer one */

/* A header that says something about the next member. */
struct tar_extension {
    struct tar_block block;
    struct str content;
};

struct tar_reader {
    struct format format;
    struct stream *stream;
    enum packing packing;
    enum coding coding;
    int64_t file_size;
    bool is_at_start;

    /* The current member. It has one pax header, or a long name and a long target. */
    struct tar_extension extensions[2];
    size_t extension_count;
    struct tar_overrides overrides;
    struct tar_block block;
    int64_t size, unread;

    struct buf extension_bytes[2];
    char name[sizeof(struct tar_block)];
};

MUST_CHECK struct format *tar_reader_new(struct arena *, struct stream *, enum packing, enum coding,
                                         int64_t file_size, struct err *);
