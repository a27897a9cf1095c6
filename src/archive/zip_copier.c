#include "archive/copier.h"
#include "archive/zip_reader.h"

#include <libdeflate.h>

#define COPIER(copier_pointer) CONTAINER_OF(copier_pointer, struct zip_copier, copier)
#define VERSION_PLAIN 20
#define VERSION_ZIP64 45

/* What the new directory cannot take from the old one. */
struct copied {
    int64_t central_at, local_at;
    bool is_replaced;
    uint32_t crc, size; /* of the replacement */
};

struct zip_copier {
    struct copier copier;
    struct zip_reader *zip;
    struct outlet *outlet;
    struct copied *entries;
    size_t count;
};

static struct copied *start_entry(struct zip_copier *copier)
{
    struct copied *entry = &copier->entries[copier->count++];
    *entry =
        (struct copied){ .central_at = copier->zip->place->central_at, .local_at = copier->outlet->size };
    return entry;
}

static struct zip_header revised(struct zip_header header, const struct copied *entry)
{
    header.local_at = entry->local_at;
    if (entry->is_replaced) {
        header.version_needed = VERSION_PLAIN;
        header.flags &= ZIP_NAME_IS_UTF8;
        header.method = ZIP_STORED;
        header.crc = entry->crc;
        header.size = header.packed_size = entry->size;
    }
    return header;
}

/* A number that does not fit is all ones, which refers to a ZIP64 record. */
static void add_narrow(struct outlet *outlet, int64_t value, size_t width)
{
    outlet_add_number(outlet, MIN(value, ((int64_t)1 << (8 * width)) - 1), width);
}

static void add_shared_fields(struct outlet *outlet, const struct zip_header *header, size_t extras_size)
{
    outlet_add_number(outlet, extras_size > 0 ? VERSION_ZIP64 : header->version_needed, 2);
    outlet_add_number(outlet, header->flags, 2);
    outlet_add_number(outlet, header->method, 2);
    outlet_add_number(outlet, header->modified, 4);
    outlet_add_number(outlet, header->crc, 4);
    add_narrow(outlet, header->packed_size, 4);
    add_narrow(outlet, header->size, 4);
    outlet_add_number(outlet, (int64_t)header->name.len, 2);
    outlet_add_number(outlet, (int64_t)extras_size, 2);
}

static bool zip_keep(struct copier *base, struct err *err)
{
    struct zip_copier *copier = COPIER(base);
    const struct zip_place *place = copier->zip->place;
    start_entry(copier);
    struct str chunk;
    for (int64_t at = place[0].local_at; at < place[1].local_at; at += (int64_t)chunk.len) {
        if (!window_some(copier->zip->data, at, place[1].local_at - at, &chunk, err))
            return false;
        outlet_add(copier->outlet, chunk);
    }
    return true;
}

static bool zip_replace(struct copier *base, struct str content, struct err *err)
{
    (void)err;
    struct zip_copier *copier = COPIER(base);
    struct copied *entry = start_entry(copier);
    entry->is_replaced = true;
    entry->crc = libdeflate_crc32(0, content.ptr, content.len);
    entry->size = (uint32_t)content.len; /* the jail has no memory for more */
    struct zip_header header = revised(copier->zip->header, entry);
    outlet_add(copier->outlet, STR(ZIP_LOCAL_MAGIC));
    add_shared_fields(copier->outlet, &header, 0);
    outlet_add(copier->outlet, header.name);
    outlet_add(copier->outlet, content);
    return true;
}

static void add_central(struct outlet *outlet, struct zip_header header)
{
    const int64_t values[] = { header.size, header.packed_size, header.local_at };
    size_t wide_size = 0;
    for (size_t i = 0; i < COUNT(values); i++)
        wide_size += values[i] >= UINT32_MAX ? 8 : 0;

    outlet_add(outlet, STR(ZIP_CENTRAL_MAGIC));
    outlet_add_number(outlet, header.made_by, 2);
    add_shared_fields(outlet, &header, wide_size > 0 ? 4 + wide_size : 0);
    outlet_add_number(outlet, 0, 4); /* no comment, and the first disk */
    outlet_add_number(outlet, header.internal_attributes, 2);
    outlet_add_number(outlet, header.external_attributes, 4);
    add_narrow(outlet, header.local_at, 4);
    outlet_add(outlet, header.name);
    if (wide_size == 0)
        return;
    outlet_add_number(outlet, ZIP64_EXTRA, 2);
    outlet_add_number(outlet, (int64_t)wide_size, 2);
    for (size_t i = 0; i < COUNT(values); i++)
        if (values[i] >= UINT32_MAX)
            outlet_add_number(outlet, values[i], 8);
}

static void add_zip64_end(struct outlet *outlet, const struct zip_directory *directory)
{
    outlet_add(outlet, STR(ZIP64_END_MAGIC));
    outlet_add_number(outlet, ZIP64_END_REST, 8);
    outlet_add_number(outlet, VERSION_ZIP64, 2); /* made by */
    outlet_add_number(outlet, VERSION_ZIP64, 2); /* needed */
    outlet_add_number(outlet, 0, 8);             /* disks */
    outlet_add_number(outlet, directory->count, 8);
    outlet_add_number(outlet, directory->count, 8);
    outlet_add_number(outlet, directory->size, 8);
    outlet_add_number(outlet, directory->at, 8);

    outlet_add(outlet, STR(ZIP64_LOCATOR_MAGIC));
    outlet_add_number(outlet, 0, 4); /* on the first disk */
    outlet_add_number(outlet, directory->at + directory->size, 8);
    outlet_add_number(outlet, 1, 4); /* of one */
}

static void add_end(struct outlet *outlet, const struct zip_directory *directory)
{
    if (directory->count >= UINT16_MAX || directory->size >= UINT32_MAX || directory->at >= UINT32_MAX)
        add_zip64_end(outlet, directory);
    outlet_add(outlet, STR(ZIP_END_MAGIC));
    outlet_add_number(outlet, 0, 4); /* disks */
    add_narrow(outlet, directory->count, 2);
    add_narrow(outlet, directory->count, 2);
    add_narrow(outlet, directory->size, 4);
    add_narrow(outlet, directory->at, 4);
    outlet_add_number(outlet, 0, 2); /* no comment */
}

static bool zip_finish(struct copier *base, struct err *err)
{
    struct zip_copier *copier = COPIER(base);
    struct zip_directory directory = { .at = copier->outlet->size, .count = (int64_t)copier->count };
    for (size_t i = 0; i < copier->count; i++) {
        struct zip_header header;
        if (!zip_read_central(copier->zip->directory, copier->entries[i].central_at, &header, err))
            return false;
        add_central(copier->outlet, revised(header, &copier->entries[i]));
    }
    directory.size = copier->outlet->size - directory.at;
    add_end(copier->outlet, &directory);
    return true;
}

struct copier *zip_copier_new(struct arena *arena, struct format *format, struct outlet *outlet,
                              struct err *err)
{
    struct zip_reader *zip = CONTAINER_OF(format, struct zip_reader, format);
    struct zip_copier *copier = ARENA_NEW(arena, struct zip_copier, 1, err);
    if (!copier)
        return NULL;
    *copier = (struct zip_copier){
        .copier = { zip_keep, zip_replace, zip_finish },
        .zip = zip,
        .outlet = outlet,
        .entries = ARENA_NEW(arena, struct copied, zip->count, err),
    };
    return copier->entries ? &copier->copier : NULL;
}
