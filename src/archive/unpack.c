#include "archive/unpack.h"

#include "archive/member_path.h"
#include "archive/tar_reader.h"
#include "archive/zip_reader.h"
#include "base/map.h"
#include "base/units.h"

struct unpacker {
    struct arena *arena;
    enum packing packing;
    struct stream *stream;
    struct format *format;
    bool is_sound; /* as a whole pass has shown */
    enum {
        BEFORE_MEMBER,
        IN_MEMBER,
        AT_END,
    } position;

    size_t count;
    struct member member;
    char path[UNPACK_PATH_MAX + 1], target[UNPACK_PATH_MAX + 1];

    link_list links;
    struct map link_places; /* the set of their paths, as `place_of` gives them */
    size_t link_bytes;
};

static enum coding coding_of(struct str start, enum packing packing)
{
    if (str_starts(start, "\x1f\x8b"))
        return CODING_GZIP;
    if (packing == PACKING_SDIST && str_starts(start, "BZh") && str_starts(str_skip(start, 4), "1AY&SY"))
        return CODING_BZIP2;
    return packing == PACKING_SDIST && str_starts(start, "\3757zXZ") ? CODING_XZ : CODING_PLAIN;
}

/* An sdist that is both a tar and a ZIP is one to some versions of pip, and the other to uv. */
static bool open_format(struct unpacker *unpacker, struct window *window, struct err *err)
{
    enum packing packing = unpacker->packing;
    int64_t size = window->input->size;
    struct str start;
    if (!window_view(window, 0, MIN((size_t)size, TAR_BLOCK), &start, err))
        return false;
    enum coding coding = coding_of(start, packing);
    bool is_zip =
        packing == PACKING_WHEEL || (packing == PACKING_SDIST && str_starts(start, ZIP_LOCAL_MAGIC));
    bool is_both = false;
    if (packing == PACKING_SDIST && is_zip)
        is_both = start.len == TAR_BLOCK && tar_block_has_checksum((const struct tar_block *)start.ptr);
    else if (packing == PACKING_SDIST && !zip_is_lurking(window, &is_both, err))
        return false;
    if (is_both)
        return err_set(err, ERR_INVALID, "the file is both a tar and a ZIP");
    unpacker->format = is_zip ? zip_reader_new(unpacker->arena, unpacker->stream, window, packing, err)
                              : tar_reader_new(unpacker->arena, unpacker->stream, packing, coding, size, err);
    return unpacker->format;
}

struct unpacker *unpack_open(struct arena *arena, const struct child_input *input, enum packing packing,
                             struct err *err)
{
    struct window *window = window_new(arena, input, WINDOW_SIZE, err);
    AUTO(unpack_close) struct unpacker *unpacker = window ? ARENA_NEW(arena, struct unpacker, 1, err) : NULL;
    if (!unpacker)
        return NULL;
    unpacker->arena = unpacker->link_places.arena = arena;
    unpacker->packing = packing;
    unpacker->stream = stream_new(arena, window, err);
    return unpacker->stream && open_format(unpacker, window, err) && unpack_rewind(unpacker, err)
               ? TAKE(unpacker)
               : NULL;
}

void unpack_close(struct unpacker *unpacker)
{
    if (unpacker && unpacker->stream)
        stream_close(TAKE(unpacker->stream));
}

struct format *unpack_format(struct unpacker *unpacker)
{
    return unpacker->format;
}

const link_list *unpack_links(const struct unpacker *unpacker)
{
    return &unpacker->links;
}

bool unpack_rewind(struct unpacker *unpacker, struct err *err)
{
    unpacker->position = BEFORE_MEMBER;
    unpacker->count = 0;
    if (!unpacker->is_sound) {
        unpacker->links.count = unpacker->link_bytes = 0;
        map_clear(&unpacker->link_places);
    }
    return unpacker->format->rewind(unpacker->format, unpacker->is_sound, err);
}

/* All root folders of a tarball are unpacked into one. */
static struct str place_of(const struct unpacker *unpacker, struct str path)
{
    return unpacker->packing == PACKING_TARBALL ? path_without_root(path) : path;
}

/* Installers that make links would write such a member somewhere else than those that drop them. */
static bool check_not_through_link(const struct unpacker *unpacker, struct err *err)
{
    const struct member *member = &unpacker->member;
    struct str place = place_of(unpacker, member->path), name;
    bool is_through = member->kind == MEMBER_FILE && map_get(&unpacker->link_places, place);
    while (!is_through && str_cut_last(place, '/', &place, &name))
        is_through = map_get(&unpacker->link_places, place);
    return !is_through || err_set(err, ERR_INVALID, "it would be written through an earlier link");
}

static bool remember_link(struct unpacker *unpacker, struct err *err)
{
    const struct member *member = &unpacker->member;
    unpacker->link_bytes += member->path.len + member->target.len;
    if (unpacker->links.count == UNPACK_LINKS_MAX || unpacker->link_bytes > UNPACK_LINK_TEXT_MAX)
        return err_set(err, ERR_TOO_BIG,
                       "the archive is over the limit of %d links, or of %s for their paths",
                       UNPACK_LINKS_MAX, size_text(UNPACK_LINK_TEXT_MAX).text);
    struct link link;
    return arena_copy(unpacker->arena, member->path, &link.path, err) &&
           arena_copy(unpacker->arena, member->target, &link.target, err) &&
           LIST_PUSH(unpacker->arena, &unpacker->links, link, err) &&
           map_put(&unpacker->link_places, place_of(unpacker, link.path), unpacker, err);
}

static bool find_target(struct unpacker *unpacker, const struct entry *entry, struct err *err)
{
    struct buf target = buf_fixed(unpacker->target, sizeof unpacker->target);
    if (entry->is_hard_link) {
        if (!member_path(unpacker->packing, MEMBER_FILE, entry->link, &target, err))
            return err_wrap(err, "the target of this link");
    } else {
        buf_add(&target, unpacker->member.path);
        if (!path_walk(&target, STR("..")) || !path_walk(&target, entry->link))
            return true;
    }
    unpacker->member.target = buf_text(&target);
    return true;
}

static bool enter_member(struct unpacker *unpacker, const struct entry *entry, struct err *err)
{
    struct buf path = buf_fixed(unpacker->path, sizeof unpacker->path);
    if (!member_path(unpacker->packing, entry->kind, entry->name, &path, err))
        return false;
    unpacker->member = (struct member){
        .kind = entry->kind, .path = buf_text(&path), .size = entry->size, .index = unpacker->count++
    };
    bool is_link = entry->kind == MEMBER_LINK;
    if (is_link && !find_target(unpacker, entry, err))
        return false;
    return unpacker->is_sound ||
           (check_not_through_link(unpacker, err) && (!is_link || remember_link(unpacker, err)));
}

static bool blame_member(const struct unpacker *unpacker, struct err *err)
{
    return err_wrap(err, STR_FMT, NAME_ARG(unpacker->member.path));
}

bool unpack_next(struct unpacker *unpacker, const struct member **out, struct err *err)
{
    struct format *format = unpacker->format;
    struct entry entry = { 0 };
    if (unpacker->position == IN_MEMBER && !format->leave(format, err))
        return blame_member(unpacker, err);
    if (unpacker->position != AT_END && !format->next(format, &entry, err))
        return false;
    if (entry.name.len == 0) {
        unpacker->position = AT_END;
        unpacker->is_sound = true;
        *out = NULL;
        return true;
    }
    if (unpacker->count == UNPACK_MEMBERS_MAX)
        return too_many_members(err);
    if (!enter_member(unpacker, &entry, err))
        return err_wrap(err, STR_FMT, NAME_ARG(entry.name));
    unpacker->position = IN_MEMBER;
    *out = &unpacker->member;
    return true;
}

bool unpack_take(struct unpacker *unpacker, size_t limit, struct str *out, struct err *err)
{
    return unpacker->format->take(unpacker->format, (int64_t)MIN(limit, INT64_MAX), out, err) ||
           blame_member(unpacker, err);
}

bool unpack_read(struct unpacker *unpacker, struct arena *arena, size_t limit, struct str *out,
                 struct err *err)
{
    size_t size = MIN(limit, (size_t)unpacker->member.size), done = 0;
    char *bytes = arena_resize(arena, NULL, 0, size + 1, err);
    if (!bytes)
        return false;
    for (struct str chunk; done < size; done += chunk.len) {
        if (!unpack_take(unpacker, size - done, &chunk, err))
            return false;
        if (chunk.len == 0)
            return err_set(err, ERR_SYSTEM, "a member was read twice");
        memcpy(bytes + done, chunk.ptr, chunk.len);
    }
    bytes[size] = '\0';
    *out = (struct str){ bytes, size };
    return true;
}
