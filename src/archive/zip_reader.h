/* Reads a ZIP in the order of its entries, and refuses it unless that gives what its directory does: pip goes
 * by the directory, while uv unpacks as it downloads. */
#pragma once

#include "archive/format.h"
#include "archive/zip_records.h"

struct zip_place {
    int64_t local_at, central_at;
    uint8_t path_digest[15];
    bool is_folder;
};

struct zip_reader {
    struct format format;
    struct stream *stream;
    struct window *data, *directory;
    struct zip_place *places; /* in the file's order, with one more for the end of the last entry */
    size_t count, next;
    bool known;

    /* The current entry, which reaches from its place to the next. */
    const struct zip_place *place;
    struct zip_header header;
    bool is_open;
    int64_t unread;
    uint32_t crc;
};

MUST_CHECK struct format *zip_reader_new(struct arena *, struct stream *, struct window *, enum packing,
                                         struct err *);
