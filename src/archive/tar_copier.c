#include "archive/copier.h"
#include "archive/tar_reader.h"

#include <libdeflate.h>

#define COPIER(copier_pointer) CONTAINER_OF(copier_pointer, struct tar_copier, copier)
#define GZIP_HEADER STR("\x1f\x8b\x08\0\0\0\0\0\0\xff") /* deflate, with no name, time or system */

struct tar_copier {
    struct copier copier;
    struct tar_reader *tar;
    struct outlet *outlet;
    uint32_t crc;
    int64_t size;
    size_t pending_size;
    char pending[UINT16_MAX]; /* the most that a stored block holds */
};

static void add_stored_block(struct tar_copier *copier, bool is_last)
{
    struct str bytes = { copier->pending, copier->pending_size };
    outlet_add_number(copier->outlet, is_last, 1);
    outlet_add_number(copier->outlet, (int64_t)bytes.len, 2);
    outlet_add_number(copier->outlet, ~(int64_t)bytes.len, 2);
    outlet_add(copier->outlet, bytes);
    copier->crc = libdeflate_crc32(copier->crc, bytes.ptr, bytes.len);
    copier->pending_size = 0;
}

static void add(struct tar_copier *copier, struct str bytes)
{
    copier->size += (int64_t)bytes.len;
    while (bytes.len > 0) {
        if (copier->pending_size == sizeof copier->pending)
            add_stored_block(copier, false);
        size_t count = MIN(bytes.len, sizeof copier->pending - copier->pending_size);
        memcpy(copier->pending + copier->pending_size, bytes.ptr, count);
        copier->pending_size += count;
        bytes = str_skip(bytes, count);
    }
}

static void add_zeros(struct tar_copier *copier, size_t count)
{
    static const char zeros[2 * TAR_BLOCK];
    add(copier, (struct str){ zeros, count });
}

static void add_padded(struct tar_copier *copier, struct str bytes)
{
    add(copier, bytes);
    add_zeros(copier, tar_padding(copier->size));
}

static void add_extensions(struct tar_copier *copier)
{
    for (size_t i = 0; i < copier->tar->extension_count; i++) {
        add(copier, tar_block_bytes(&copier->tar->extensions[i].block));
        add_padded(copier, copier->tar->extensions[i].content);
    }
}

static void add_resized_block(struct tar_copier *copier, struct tar_block block, size_t size)
{
    tar_block_set_size(&block, size);
    add(copier, tar_block_bytes(&block));
}

static void add_pax_without(struct tar_copier *copier, const struct tar_extension *pax, struct str record)
{
    if (pax->content.len == record.len)
        return;
    size_t record_at = (size_t)(record.ptr - pax->content.ptr);
    add_resized_block(copier, pax->block, pax->content.len - record.len);
    add(copier, str_head(pax->content, record_at));
    add_padded(copier, str_skip(pax->content, record_at + record.len));
}

static bool tar_keep(struct copier *base, struct err *err)
{
    struct tar_copier *copier = COPIER(base);
    struct tar_reader *tar = copier->tar;
    if (tar->unread != tar->size)
        return err_set(err, ERR_SYSTEM, "a member that has been read cannot be kept");
    add_extensions(copier);
    add(copier, tar_block_bytes(&tar->block));
    for (struct str chunk; tar->unread > 0; add(copier, chunk))
        if (!tar->format.take(&tar->format, INT64_MAX, &chunk, err))
            return false;
    add_zeros(copier, tar_padding(copier->size));
    return true;
}

static bool tar_replace(struct copier *base, struct str content, struct err *err)
{
    (void)err;
    struct tar_copier *copier = COPIER(base);
    const struct tar_reader *tar = copier->tar;
    if (tar->overrides.size_record.len > 0)
        add_pax_without(copier, &tar->extensions[0], tar->overrides.size_record);
    else
        add_extensions(copier);
    add_resized_block(copier, tar->block, content.len);
    add_padded(copier, content);
    return true;
}

static bool tar_finish(struct copier *base, struct err *err)
{
    (void)err;
    struct tar_copier *copier = COPIER(base);
    add_zeros(copier, 2 * TAR_BLOCK);
    add_stored_block(copier, true);
    outlet_add_number(copier->outlet, copier->crc, 4);
    outlet_add_number(copier->outlet, copier->size, 4);
    return true;
}

struct copier *tar_copier_new(struct arena *arena, struct format *format, struct outlet *outlet,
                              struct err *err)
{
    struct tar_copier *copier = ARENA_NEW(arena, struct tar_copier, 1, err);
    if (!copier)
        return NULL;
    copier->copier = (struct copier){ tar_keep, tar_replace, tar_finish };
    copier->tar = CONTAINER_OF(format, struct tar_reader, format);
    copier->outlet = outlet;
    outlet_add(outlet, GZIP_HEADER);
    return &copier->copier;
}
