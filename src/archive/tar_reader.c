#include "archive/tar_reader.h"

#include "archive/member_path.h"

#define READER(format_pointer) CONTAINER_OF(format_pointer, struct tar_reader, format)

static bool tar_rewind(struct format *format, bool known, struct err *err)
{
    struct tar_reader *tar = READER(format);
    tar->is_at_start = true;
    stream_rewind(tar->stream, known);
    return stream_start(tar->stream, tar->coding, 0, tar->file_size, err);
}

/* A block that is missing, wholly or after some zeros, reads as zeros. */
static bool read_block(struct tar_reader *tar, struct err *err)
{
    struct buf block = BUF_ON_STACK(TAR_BLOCK);
    struct str chunk;
    do {
        if (!stream_take(tar->stream, (int64_t)(TAR_BLOCK - block.len), &chunk, err))
            return false;
        buf_add(&block, chunk);
    } while (block.len < TAR_BLOCK && chunk.len > 0);
    memcpy(&tar->block, block.ptr, TAR_BLOCK);
    return block.len == TAR_BLOCK || bytes_are_zero(buf_text(&block)) ||
           err_set(err, ERR_INVALID,
                   tar->is_at_start ? "the file holds no tar" : "a tar header is cut short");
}

/* npm and Yarn read on after an end marker, where the others stop. */
static bool check_end(struct tar_reader *tar, struct err *err)
{
    if (tar->is_at_start)
        return err_set(err, ERR_INVALID, "the tar has no members");
    if (tar->extension_count > 0)
        return err_set(err, ERR_INVALID, "the tar ends in an extended header");
    for (struct str chunk; stream_take(tar->stream, INT64_MAX, &chunk, err);) {
        if (chunk.len == 0)
            return true;
        if (!bytes_are_zero(chunk))
            return err_set(err, ERR_INVALID, "there is data after the tar's end marker");
    }
    return false;
}

/* Some installers decompress for as long as the start looks like gzip, zlib or Zstandard. Any header may
 * become the start of a copy. */
static bool looks_compressed(const struct tar_block *block)
{
    static const char *const magics[] = { "\x1f\x8b", "x\x01", "x\x9c", "x\xda", "\x28\xb5\x2f\xfd" };
    for (size_t i = 0; i < COUNT(magics); i++)
        if (str_starts(tar_block_bytes(block), magics[i]))
            return true;
    return false;
}

static bool read_content(struct tar_reader *tar, struct buf *room, struct str *out, struct err *err)
{
    if (tar->size > (int64_t)TAR_EXTENSION_MAX)
        return err_set(err, ERR_TOO_BIG, "an extended header is over the limit of %zu bytes",
                       TAR_EXTENSION_MAX);
    room->len = 0;
    char *bytes = buf_extend(room, (size_t)tar->size);
    return buf_finish(room, out, err) && stream_read(tar->stream, bytes, out->len, err) &&
           stream_skip(tar->stream, (int64_t)tar_padding(tar->size), err);
}

static bool read_global_header(struct tar_reader *tar, struct str records, struct err *err)
{
    struct tar_overrides all = { 0 };
    return tar_read_pax(records, tar->packing, &all, err) &&
           (all.path.len + all.link.len + all.size_record.len == 0 ||
            err_set(err, ERR_INVALID, "a global pax header sets a path or a size"));
}

/* Of any other series, installers differ over which header wins, and to which the first applies. */
static bool may_follow(const struct tar_reader *tar, char type)
{
    char first = tar->extensions[0].block.type;
    return tar->extension_count == 0 ||
           (tar->extension_count == 1 && ((first == 'K' && type == 'L') || (first == 'L' && type == 'K')));
}

static bool read_extension(struct tar_reader *tar, struct err *err)
{
    char type = tar->block.type;
    if (!may_follow(tar, type))
        return err_set(err, ERR_INVALID, "a member has several extended headers");
    struct str content;
    if (!read_content(tar, &tar->extension_bytes[tar->extension_count], &content, err))
        return false;
    if (type == 'g')
        return read_global_header(tar, content, err);
    tar->extensions[tar->extension_count++] = (struct tar_extension){ tar->block, content };
    if (type == 'x')
        return tar_read_pax(content, tar->packing, &tar->overrides, err);
    return tar_read_long_name(content, type == 'L' ? &tar->overrides.path : &tar->overrides.link, err);
}

static struct str name_in_block(struct tar_reader *tar)
{
    struct buf name = buf_fixed(tar->name, sizeof tar->name);
    buf_add(&name, TAR_TEXT(tar->block.prefix));
    buf_adds(&name, name.len > 0 ? "/" : "");
    buf_add(&name, TAR_TEXT(tar->block.name));
    return buf_text(&name);
}

static bool settle_size(struct tar_reader *tar, struct err *err)
{
    if (tar->overrides.size_record.len == 0 || tar->overrides.size == tar->size)
        return true;
    tar->size = tar->overrides.size;
    return tar->size > TAR_OCTAL_SIZE_MAX ||
           err_set(err, ERR_INVALID, "its pax header gives it another size");
}

static bool settle_kind(const struct tar_reader *tar, struct entry *entry, struct err *err)
{
    char type = tar->block.type;
    bool is_plain = type == '0' || type == '\0';
    if (!is_plain && !ascii_is_one_of(type, "125"))
        return err_set(err, ERR_INVALID, "it is no file, folder or link, but of tar type 0x%02x",
                       (uint8_t)type);
    entry->is_hard_link = type == '1';
    entry->kind = ascii_is_one_of(type, "12")                 ? MEMBER_LINK
                  : type == '5' || str_ends(entry->name, "/") ? MEMBER_FOLDER
                                                              : MEMBER_FILE;
    /* Some skip that many bytes, and others read them as headers. */
    if (entry->kind != MEMBER_FILE && entry->size > 0)
        return err_set(err, ERR_INVALID, "it is a folder or link, but has a size");
    /* Yarn, and Python for the old type, look for the slash before they look at a long name. */
    if (entry->kind == MEMBER_FILE && str_ends(TAR_TEXT(tar->block.name), "/") &&
        (tar->packing == PACKING_TARBALL || type == '\0'))
        return err_set(err, ERR_INVALID, "it is a file by its long name, and a folder by its short one");
    return true;
}

/* Writers put question marks for what is not ASCII. */
static bool is_foreign(char c)
{
    return (uint8_t)c > 0x7f || c == '?';
}

static bool is_native(char c)
{
    return !is_foreign(c);
}

static bool differ_only_in_foreign_letters(struct str a, struct str b)
{
    while (a.len > 0 || b.len > 0)
        if (!str_eq(str_eat_while(&a, is_native), str_eat_while(&b, is_native)) ||
            (str_eat_while(&a, is_foreign).len == 0) != (str_eat_while(&b, is_foreign).len == 0))
            return false;
    return true;
}

/* npm ignores a pax path if its input happens to arrive in pieces that split one of the letters, and takes
 * the block's name. Writers shorten that as they please, but none turns it into a file that npm acts on. */
static bool has_risky_short_name(struct tar_reader *tar)
{
    struct str path = tar->overrides.path, rest = path;
    str_eat_while(&rest, is_native);
    if (tar->packing != PACKING_TARBALL || rest.len == 0 || tar->extensions[0].block.type != 'x')
        return false;
    struct str name = name_in_block(tar);
    return (str_contains(name, "package.json") || str_contains(name, "shrinkwrap.json") ||
            str_contains(name, ".gyp")) &&
           !differ_only_in_foreign_letters(name, path);
}

static bool describe(struct tar_reader *tar, struct entry *entry, struct err *err)
{
    const struct tar_overrides *overrides = &tar->overrides;
    entry->name = overrides->path.len > 0 ? overrides->path : name_in_block(tar);
    entry->link = overrides->link.len > 0 ? overrides->link : TAR_TEXT(tar->block.link);
    if (overrides->path.len == 0 && tar->block.prefix[0] && !tar_block_is_ustar(&tar->block))
        return err_set(err, ERR_INVALID, "it has a prefix in a header that is not ustar");
    if (has_risky_short_name(tar))
        return err_set(err, ERR_INVALID, "its pax path and its short name are of different files");
    if (!settle_size(tar, err))
        return false;
    entry->size = tar->unread = tar->size;
    return settle_kind(tar, entry, err) && stream_expect(tar->stream, tar->size, err);
}

static bool tar_next(struct format *format, struct entry *out, struct err *err)
{
    struct tar_reader *tar = READER(format);
    tar->extension_count = 0;
    tar->overrides = (struct tar_overrides){ 0 };
    *out = (struct entry){ 0 };
    while (read_block(tar, err)) {
        if (bytes_are_zero(tar_block_bytes(&tar->block)))
            return check_end(tar, err);
        if (looks_compressed(&tar->block))
            return err_set(err, ERR_INVALID, "the tar is compressed twice, or in an unknown way");
        tar->is_at_start = false;
        if (!tar_block_check(&tar->block, tar->packing, &tar->size, err))
            return false;
        if (!ascii_is_one_of(tar->block.type, "xgLK"))
            return describe(tar, out, err) || err_wrap(err, STR_FMT, NAME_ARG(out->name));
        if (!read_extension(tar, err))
            return false;
    }
    return false;
}

static bool tar_take(struct format *format, int64_t limit, struct str *out, struct err *err)
{
    struct tar_reader *tar = READER(format);
    *out = STR_NONE;
    if (tar->unread == 0)
        return true;
    if (!stream_take(tar->stream, MIN(limit, tar->unread), out, err))
        return false;
    tar->unread -= (int64_t)out->len;
    return out->len > 0 || err_set(err, ERR_INVALID, "the data is cut short");
}

static bool tar_leave(struct format *format, struct err *err)
{
    struct tar_reader *tar = READER(format);
    return stream_skip(tar->stream, tar->unread + (int64_t)tar_padding(tar->size), err);
}

struct format *tar_reader_new(struct arena *arena, struct stream *stream, enum packing packing,
                              enum coding coding, int64_t file_size, struct err *err)
{
    struct tar_reader *tar = ARENA_NEW(arena, struct tar_reader, 1, err);
    if (!tar)
        return NULL;
    *tar = (struct tar_reader){
        .format = { tar_rewind, tar_leave, tar_next, tar_take, .is_zip = false },
        .stream = stream,
        .packing = packing,
        .coding = coding,
        .file_size = file_size,
        .extension_bytes = { buf_start(arena, TAR_EXTENSION_MAX), buf_start(arena, TAR_EXTENSION_MAX) },
    };
    return &tar->format;
}
