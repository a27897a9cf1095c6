#include "archive/zip_reader.h"

#include "archive/member_path.h"
#include "base/hash.h"

#include <libdeflate.h>
#include <stdlib.h>

#define READER(format_pointer) CONTAINER_OF(format_pointer, struct zip_reader, format)
#define DIRECTORY_STRIDE (4 * KIB) /* small, because the directory may be in any order */
#define ENCRYPTED_OR_PATCHED 0x2061
#define TELLING_FLAGS (ENCRYPTED_OR_PATCHED | ZIP_HAS_DESCRIPTOR | ZIP_NAME_IS_UTF8)

static enum member_kind kind_of(const struct zip_header *header)
{
    return str_ends(header->name, "/") ? MEMBER_FOLDER : MEMBER_FILE; /* installers make files of links */
}

static bool check_central(const struct zip_header *header, struct err *err)
{
    if (header->flags & ENCRYPTED_OR_PATCHED)
        return err_set(err, ERR_INVALID, "it is encrypted");
    if (header->method != ZIP_STORED && header->method != ZIP_DEFLATED)
        return err_set(err, ERR_INVALID, "it is neither stored nor deflated, but of method %d",
                       header->method);
    if (kind_of(header) == MEMBER_FOLDER && header->size > 0)
        return err_set(err, ERR_INVALID, "it is a folder, but has a size");
    return true;
}

static bool place_entry(const struct zip_header *header, enum packing packing, struct buf *path,
                        struct zip_place *place, struct err *err)
{
    path->len = 0;
    if (!check_central(header, err) || !member_path(packing, kind_of(header), header->name, path, err))
        return false;
    place->local_at = header->local_at;
    place->is_folder = kind_of(header) == MEMBER_FOLDER;
    memcpy(place->path_digest, sha256_of(buf_text(path)).bytes, sizeof place->path_digest);
    return true;
}

static bool read_directory(struct zip_reader *zip, const struct zip_directory *directory,
                           enum packing packing, struct err *err)
{
    struct buf path = BUF_ON_STACK(UNPACK_PATH_MAX);
    struct zip_header header;
    int64_t at = directory->at, total = 0;
    for (size_t i = 0; i < zip->count; i++, at = header.end) {
        zip->places[i].central_at = at;
        if (!zip_read_central(zip->directory, at, &header, err) ||
            !place_entry(&header, packing, &path, &zip->places[i], err))
            return header.name.len > 0 ? err_wrap(err, STR_FMT, NAME_ARG(header.name)) : false;
        total += header.size;
        if (!stream_check_limits(zip->stream, directory->at, total, err) ||
            !stream_check_limits(zip->stream, header.packed_size, header.size, err))
            return false;
    }
    return at == directory->at + directory->size ||
           err_set(err, ERR_INVALID, "the ZIP's directory does not hold the stated number of entries");
}

static int by_path(const void *a, const void *b)
{
    const struct zip_place *left = a, *right = b;
    return memcmp(left->path_digest, right->path_digest, sizeof left->path_digest);
}

static int by_offset(const void *a, const void *b)
{
    const struct zip_place *left = a, *right = b;
    return ORDER(left->local_at, right->local_at);
}

static bool check_paths_differ(struct zip_reader *zip, struct err *err)
{
    qsort(zip->places, zip->count, sizeof *zip->places, by_path);
    for (const struct zip_place *place = zip->places; place + 1 < zip->places + zip->count; place++)
        if (by_path(place, place + 1) == 0 && !(place[0].is_folder && place[1].is_folder))
            return zip_read_central(zip->directory, place->central_at, &zip->header, err) &&
                   err_set(err, ERR_INVALID, STR_FMT ": the ZIP has this path twice",
                           NAME_ARG(zip->header.name));
    return true;
}

static bool find_places(struct arena *arena, struct zip_reader *zip, enum packing packing, struct err *err)
{
    struct zip_directory directory;
    if (!zip_find_directory(zip->directory, &directory, err))
        return false;
    if (directory.count > UNPACK_MEMBERS_MAX)
        return too_many_members(err);
    zip->count = (size_t)directory.count;
    zip->places = ARENA_NEW(arena, struct zip_place, zip->count + 1, err);
    if (!zip->places || !read_directory(zip, &directory, packing, err) || !check_paths_differ(zip, err))
        return false;
    qsort(zip->places, zip->count, sizeof *zip->places, by_offset);
    zip->places[zip->count].local_at = directory.at;
    return zip->places[0].local_at == 0 ||
           err_set(err, ERR_INVALID, "there is data before the ZIP's first entry");
}

/* The first field in which a local header differs from the directory, or null. */
static const char *difference(const struct zip_header *local, const struct zip_header *central)
{
    bool may_be_zero = central->flags & ZIP_HAS_DESCRIPTOR;
    const struct {
        const char *field;
        int64_t local, central;
        bool may_be_zero;
    } pairs[] = {
        { "name", str_eq(local->name, central->name), true, false },
        { "method", local->method, central->method, false },
        { "flags", local->flags & TELLING_FLAGS, central->flags & TELLING_FLAGS, false },
        { "size", local->size, central->size, may_be_zero },
        { "compressed size", local->packed_size, central->packed_size, may_be_zero },
        { "CRC", local->crc, central->crc, may_be_zero },
    };
    for (size_t i = 0; i < COUNT(pairs); i++)
        if (pairs[i].local != pairs[i].central && !(pairs[i].may_be_zero && pairs[i].local == 0))
            return pairs[i].field;
    return NULL;
}

/* That only a data descriptor lies between the entry's data and whatever the directory puts next. */
static bool check_gap(struct zip_reader *zip, int64_t data_end, struct err *err)
{
    int64_t next_at = zip->place[1].local_at;
    if (data_end > next_at)
        return err_set(err, ERR_INVALID, "it overlaps what follows it");
    if (zip->header.flags & ZIP_HAS_DESCRIPTOR)
        return zip_check_descriptor(zip->data, data_end, next_at, &zip->header, err);
    return data_end == next_at ||
           err_set(err, ERR_INVALID, "data that the directory does not list follows it");
}

static bool open_entry(struct zip_reader *zip, struct err *err)
{
    const struct zip_header *central = &zip->header;
    struct zip_header local;
    if (!zip_read_local(zip->data, central->local_at, &local, err))
        return false;
    const char *field = difference(&local, central);
    if (field)
        return err_set(err, ERR_INVALID, "its local header and the directory disagree on its %s", field);
    zip->is_open = true;
    zip->unread = central->size;
    zip->crc = 0;
    int64_t data_end = local.end + central->packed_size;
    bool is_plain = central->method == ZIP_STORED || central->packed_size == 0;
    return check_gap(zip, data_end, err) &&
           stream_start(zip->stream, is_plain ? CODING_PLAIN : CODING_DEFLATE, local.end, data_end, err) &&
           stream_expect(zip->stream, central->size, err);
}

static bool zip_take(struct format *format, int64_t limit, struct str *out, struct err *err)
{
    struct zip_reader *zip = READER(format);
    if ((!zip->is_open && !open_entry(zip, err)) || !stream_take(zip->stream, limit, out, err))
        return false;
    zip->unread -= (int64_t)out->len;
    if (zip->unread < 0 || (out->len == 0 && zip->unread > 0))
        return err_set(err, ERR_INVALID, "it does not unpack to its stated size");
    if (out->len == 0)
        return zip->crc == zip->header.crc || err_set(err, ERR_INVALID, "it has a wrong CRC");
    zip->crc = libdeflate_crc32(zip->crc, out->ptr, out->len);
    return true;
}

static bool zip_leave(struct format *format, struct err *err)
{
    if (READER(format)->known)
        return true;
    for (struct str chunk; zip_take(format, INT64_MAX, &chunk, err);)
        if (chunk.len == 0)
            return true;
    return false;
}

static bool zip_next(struct format *format, struct entry *out, struct err *err)
{
    struct zip_reader *zip = READER(format);
    *out = (struct entry){ 0 };
    if (zip->next == zip->count)
        return true;
    zip->place = &zip->places[zip->next++];
    zip->is_open = false;
    if (!zip_read_central(zip->directory, zip->place->central_at, &zip->header, err))
        return false;
    *out =
        (struct entry){ .kind = kind_of(&zip->header), .name = zip->header.name, .size = zip->header.size };
    return true;
}

static bool zip_rewind(struct format *format, bool known, struct err *err)
{
    (void)err;
    struct zip_reader *zip = READER(format);
    zip->next = 0;
    zip->known = known;
    stream_rewind(zip->stream, known);
    return true;
}

struct format *zip_reader_new(struct arena *arena, struct stream *stream, struct window *window,
                              enum packing packing, struct err *err)
{
    struct zip_reader *zip = ARENA_NEW(arena, struct zip_reader, 1, err);
    if (!zip)
        return NULL;
    *zip = (struct zip_reader){
        .format = { zip_rewind, zip_leave, zip_next, zip_take, .is_zip = true },
        .stream = stream,
        .data = window,
        .directory = window_new(arena, window->input, DIRECTORY_STRIDE, err),
    };
    return zip->directory && find_places(arena, zip, packing, err) ? &zip->format : NULL;
}
