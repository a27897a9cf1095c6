/* Archives written field by field, so that any field can be wrong. */
#pragma once

#include "support/unit.h"

#include "archive/unpack.h"
#include "base/buf.h"
#include "base/fs.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

#define BLOCK ((size_t)512)

/* Bytes to write over a header. */
struct patch {
    size_t at;
    struct str bytes;
};

#define PATCH(offset, literal) ((struct patch){ (offset), STR(literal) })

static inline void apply_patch(char *header, struct patch patch)
{
    if (patch.bytes.len > 0)
        memcpy(header + patch.at, patch.bytes.ptr, patch.bytes.len);
}

static inline struct buf new_bytes(void)
{
    return buf_start(test_arena, 64 * MIB);
}

static inline struct str joined(struct str first, struct str second)
{
    struct buf out = new_bytes();
    buf_add(&out, first);
    buf_add(&out, second);
    return buf_text(&out);
}

static inline struct str repeated(char byte, size_t count)
{
    char *bytes = ARENA_NEW(test_arena, char, count + 1, &test_err);
    assert_non_null(bytes);
    return (struct str){ memset(bytes, byte, count), count };
}

/* A negative offset counts from the end. */
static inline struct str patched(struct str bytes, ptrdiff_t at, struct str with)
{
    size_t offset = at < 0 ? bytes.len - (size_t)-at : (size_t)at;
    return joined(joined(str_head(bytes, offset), with), str_skip(bytes, offset + with.len));
}

static inline struct str deflated(struct str bytes, int window_bits)
{
    z_stream zlib = { .next_in = (const Bytef *)bytes.ptr, .avail_in = (uInt)bytes.len };
    assert_int_equal(deflateInit2(&zlib, 6, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY), Z_OK);
    zlib.avail_out = (uInt)deflateBound(&zlib, bytes.len);
    char *out = ARENA_NEW(test_arena, char, zlib.avail_out, &test_err);
    zlib.next_out = (Bytef *)out;
    assert_int_equal(deflate(&zlib, Z_FINISH), Z_STREAM_END);
    deflateEnd(&zlib);
    return (struct str){ out, zlib.total_out };
}

static inline struct str gzipped(struct str bytes)
{
    return deflated(bytes, MAX_WBITS + 16);
}

/* The caller closes it. */
static inline int file_of(struct str bytes)
{
    int fd = memfd_create("archive", MFD_CLOEXEC);
    assert_int_equal(write(fd, bytes.len > 0 ? bytes.ptr : "", bytes.len), bytes.len);
    return fd;
}

struct tar_item {
    const char *name, *content;
    char type; /* a file unless set */
    const char *link;
    struct patch patch; /* under the checksum */
};

enum {
    TAR_UID = 108,
    TAR_SIZE = 124,
    TAR_MTIME = 136,
    TAR_CHECKSUM = 148,
    TAR_TYPE = 156,
    TAR_MAGIC = 257,
    TAR_PREFIX = 345,
};

static inline void add_tar_item(struct buf *out, const struct tar_item *item)
{
    struct str content = str_from(item->content);
    char block[BLOCK] = { 0 };
    apply_patch(block, (struct patch){ 0, str_head(str_from(item->name), 100) });
    apply_patch(block, (struct patch){ TAR_TYPE + 1, str_from(item->link) });
    apply_patch(block, PATCH(100, "0000644"));
    apply_patch(block, PATCH(TAR_MAGIC, "ustar\00000"));
    apply_patch(block, PATCH(TAR_CHECKSUM, "        "));
    apply_patch(block, (struct patch){ TAR_SIZE, str_from(test_format("%011zo", content.len)) });
    block[TAR_TYPE] = (char)(item->type ? item->type : '0');
    apply_patch(block, item->patch);
    unsigned sum = 0;
    for (size_t i = 0; i < BLOCK; i++)
        sum += (uint8_t)block[i];
    (void)snprintf(block + TAR_CHECKSUM, 8, "%06o", sum);
    buf_add(out, (struct str){ block, BLOCK });
    buf_add(out, content);
    buf_add(out, repeated(0, -content.len % BLOCK));
}

static inline struct str tar_items(const struct tar_item items[])
{
    struct buf out = new_bytes();
    for (; items->name; items++)
        add_tar_item(&out, items);
    return buf_text(&out);
}

#define UNENDED_TAR(...) tar_items((const struct tar_item[]){ __VA_ARGS__, { 0 } })
#define TAR(...) joined(UNENDED_TAR(__VA_ARGS__), repeated(0, 2 * BLOCK))

static inline const char *pax_record(const char *pair)
{
    size_t size = strlen(pair) + 2, length = size + 1;
    while (size + strlen(test_format("%zu", length)) != length)
        length++;
    return test_format("%zu %s\n", length, pair);
}

#define ITEM(...) ((struct tar_item){ .name = __VA_ARGS__ })
#define PAX(pair) ITEM("PaxHeader", pax_record(pair), 'x')
#define LONG_NAME(name) ITEM("././@LongLink", (name), 'L')
#define SYMLINK(name, target) ITEM((name), .type = '2', .link = (target))
#define HARD_LINK(name, target) ITEM((name), .type = '1', .link = (target))

struct zip_item {
    const char *name, *content;
    bool is_deflated, is_unlisted, is_zip64;
    size_t descriptor_size;
    struct str extra;        /* for both headers */
    struct str slack, after; /* after the data: within its stated size, and beyond it */
    struct patch local, central;
};

enum {
    LOCAL_FLAGS = 6,
    LOCAL_METHOD = 8,
    LOCAL_CRC = 14,
    LOCAL_PACKED_SIZE = 18,
    LOCAL_SIZE = 22,
    LOCAL_NAME = 30,
    CENTRAL_FLAGS = 8,
    CENTRAL_METHOD = 10,
    CENTRAL_CRC = 16,
    CENTRAL_PACKED_SIZE = 20,
    CENTRAL_SIZE = 24,
    CENTRAL_OFFSET = 42,
    CENTRAL_NAME = 46,
};

static inline void add_number(struct buf *out, uint64_t value, size_t width)
{
    for (size_t i = 0; i < width; i++, value >>= 8)
        buf_addc(out, (char)value);
}

static inline uLong crc_of(struct str bytes)
{
    return crc32(0, (const Bytef *)bytes.ptr, (uInt)bytes.len);
}

/* The fields that both headers have, and then those `between`, the name and the extra fields. */
static inline void add_zip_header(struct buf *out, const struct zip_item *item, struct str content,
                                  struct str data, struct str between)
{
    struct buf extra = new_bytes();
    if (item->is_zip64) {
        buf_add(&extra, STR("\1\0\20\0"));
        add_number(&extra, content.len, 8);
        add_number(&extra, data.len, 8);
    }
    buf_add(&extra, item->extra);
    add_number(out, 20, 2);
    add_number(out, item->descriptor_size > 0 ? 8 : 0, 2);
    add_number(out, item->is_deflated ? 8 : 0, 2);
    add_number(out, 0x210000, 4);
    add_number(out, crc_of(content), 4);
    add_number(out, item->is_zip64 ? UINT32_MAX : data.len, 4);
    add_number(out, item->is_zip64 ? UINT32_MAX : content.len, 4);
    add_number(out, strlen(item->name), 2);
    add_number(out, extra.len, 2);
    buf_add(out, between);
    buf_adds(out, item->name);
    buf_add(out, buf_text(&extra));
}

static inline void add_zip_item(struct buf *out, struct buf *directory, const struct zip_item *item)
{
    struct str content = str_from(item->content);
    struct str data = joined(item->is_deflated ? deflated(content, -MAX_WBITS) : content, item->slack);
    size_t local_at = out->len, central_at = directory->len, descriptor = item->descriptor_size;
    buf_adds(out, "PK\3\4");
    add_zip_header(out, item, descriptor ? STR_NONE : content, descriptor ? STR_NONE : data, STR_NONE);
    buf_add(out, data);
    if (descriptor) {
        buf_adds(out, descriptor % 8 == 0 ? "PK\7\10" : "");
        add_number(out, crc_of(content), 4);
        add_number(out, data.len, descriptor < 20 ? 4 : 8);
        add_number(out, content.len, descriptor < 20 ? 4 : 8);
    }
    buf_add(out, item->after);
    apply_patch(out->ptr + local_at, item->local);
    if (item->is_unlisted)
        return;
    struct buf between = new_bytes();
    add_number(&between, 0, 10);
    add_number(&between, local_at, 4);
    buf_adds(directory, "PK\1\2\24\3");
    add_zip_header(directory, item, content, data, buf_text(&between));
    apply_patch(directory->ptr + central_at, item->central);
}

static inline struct str zip_items(const struct zip_item items[], bool has_zip64_end)
{
    struct buf out = new_bytes(), directory = new_bytes();
    size_t count = 0;
    for (; items->name; count += !items->is_unlisted, items++)
        add_zip_item(&out, &directory, items);
    size_t at = out.len;
    buf_add(&out, buf_text(&directory));
    if (has_zip64_end) {
        const uint64_t words[] = { 44, 45, 0, count, count, directory.len, at };
        buf_adds(&out, "PK\6\6");
        for (size_t i = 0; i < COUNT(words); i++)
            add_number(&out, words[i], i == 1 ? 4 : 8);
        buf_add(&out, STR("PK\6\7\0\0\0\0"));
        add_number(&out, at + directory.len, 8);
        add_number(&out, 1, 4);
    }
    buf_add(&out, STR("PK\5\6\0\0\0\0"));
    add_number(&out, count, 2);
    add_number(&out, count, 2);
    add_number(&out, directory.len, 4);
    add_number(&out, has_zip64_end ? UINT32_MAX : at, 4);
    add_number(&out, 0, 2);
    return buf_text(&out);
}

#define ENTRY(...) ((struct zip_item){ .name = __VA_ARGS__ })
#define ZIP(...) zip_items((const struct zip_item[]){ __VA_ARGS__, { 0 } }, false)
#define ZIP64(...) zip_items((const struct zip_item[]){ __VA_ARGS__, { 0 } }, true)

static inline struct str commented(struct str zip, struct str comment)
{
    struct buf out = new_bytes();
    buf_add(&out, str_head(zip, zip.len - 2));
    add_number(&out, comment.len, 2);
    buf_add(&out, comment);
    return buf_text(&out);
}

static inline bool list_members(struct unpacker *unpacker, struct buf *out)
{
    for (const struct member *member; unpack_next(unpacker, &member, &test_err);) {
        if (!member)
            return true;
        struct str rest = member->target;
        if (member->kind == MEMBER_FILE && !unpack_read(unpacker, test_arena, 20, &rest, &test_err))
            return false;
        buf_addf(out, "%s" STR_FMT "%c" STR_FMT, member->index > 0 ? " " : "", STR_ARG(member->path),
                 "=/>"[member->kind], STR_ARG(rest));
    }
    return false;
}

/* "file=start folder/ link>target" */
static inline bool list_archive(struct str bytes, enum packing packing, struct str *out)
{
    AUTO(fd_close) int fd = file_of(bytes);
    AUTO(arena_free) struct arena *arena = arena_new(64 * MIB, &test_err);
    struct child_input input = { .fd = fd, .size = (int64_t)bytes.len };
    AUTO(unpack_close) struct unpacker *unpacker = unpack_open(arena, &input, packing, &test_err);
    struct buf first = new_bytes(), second = new_bytes();
    if (!unpacker || !list_members(unpacker, &first))
        return false;
    assert_ok(unpack_rewind(unpacker, &test_err) && list_members(unpacker, &second));
    assert_true(str_eq(buf_text(&first), buf_text(&second)));
    return buf_finish(&first, out, &test_err);
}
