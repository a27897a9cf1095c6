#include "audit/exported.h"

#include "audit/census.h"
#include "audit/named_records.h"
#include "base/fs.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define VERIFY_MEMORY_MAX (4096 * (uint64_t)MIB)

struct exported {
    const char *dir;
};

static bool holds(const struct exported *log, const char *name)
{
    return fs_exists(fs_path(log->dir, name).text);
}

/* It does not wait on a pipe that stands in a file's place. */
static bool open_file(const struct exported *log, const char *name, int *fd, size_t *size, struct err *err)
{
    struct fs_path path = fs_path(log->dir, name);
    struct stat status;
    *fd = open(path.text, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (*fd < 0 || fstat(*fd, &status) != 0) {
        err_errno(err, "%s", path.text);
        return err->kind == ERR_NOT_FOUND && err_set(err, ERR_MISMATCH, "%s is missing", name);
    }
    *size = (size_t)status.st_size;
    return S_ISREG(status.st_mode) || err_set(err, ERR_MISMATCH, "%s is not a file", name);
}

static bool read_file(const struct exported *log, const char *name, struct buf *out, struct err *err)
{
    AUTO(fd_close) int fd = -1;
    size_t size = 0;
    if (!open_file(log, name, &fd, &size, err))
        return false;
    if (size > out->limit - out->len)
        return err_set(err, ERR_MISMATCH, "%s is too long", name);
    char *room = buf_extend(out, size);
    return (room ? fd_read_at(fd, 0, room, size, err) : err_no_memory(err)) || err_wrap(err, "%s", name);
}

/* A later export removes a partial tile once the full one is there. */
static bool read_tile(void *log, struct tile tile, struct buf *out, struct err *err)
{
    struct tile_path full = tile_path((struct tile){ tile.level, tile.index, TILE_WIDTH });
    size_t start = out->len;
    if (read_file(log, tile_path(tile).text, out, err))
        return true;
    if (holds(log, tile_path(tile).text) || !holds(log, full.text) || !read_file(log, full.text, out, err))
        return false;
    out->len = start + tile_cut(tile, str_skip(buf_text(out), start)).len;
    return true;
}

bool exported_open(struct arena *arena, const char *dir, struct tiled_log *out, struct err *err)
{
    struct exported *log = ARENA_NEW(arena, struct exported, 1, err);
    struct buf note = buf_start(arena, NOTE_MAX);
    if (!log || !fs_check_path_room(dir, err))
        return false;
    log->dir = dir;
    if (!holds(log, CHECKPOINT_PATH) && !holds(log, EXPORTED_TILES))
        return err_set(err, ERR_NOT_FOUND, "there is no exported log in %s; `sandgate log export` writes one",
                       dir);
    out->source = (struct tile_source){ read_tile, log };
    return read_file(log, CHECKPOINT_PATH, &note, err) && buf_finish(&note, &out->note, err);
}

static bool check_record(void *log, const struct sha256 *digest, struct err *err)
{
    struct fs_path name = fs_path(EXPORTED_RECORDS, sha256_hex(digest).text);
    AUTO(fd_close) int fd = -1;
    size_t size;
    struct sha256 actual;
    return open_file(log, name.text, &fd, &size, err) && sha256_of_file(fd, &actual, err) &&
           (sha256_eq(&actual, digest) || err_set(err, ERR_MISMATCH, "%s was changed", name.text));
}

struct checks {
    struct census *census;
    struct named_records *records; /* null if none were exported */
};

static bool check_entry(void *context, const struct walked_entry *entry, struct err *err)
{
    struct checks *checks = context;
    return census_visit(checks->census, entry, err) &&
           (!checks->records || named_records_visit(checks->records, entry, err));
}

/* The partial tiles that are kept for earlier checkpoints must be beginnings of the one that was checked. */
static bool check_earlier_partials(struct exported *log, struct arena *arena, struct tile edge,
                                   struct err *err)
{
    struct buf newest = buf_start(arena, BUNDLE_SIZE_MAX), earlier = newest;
    if (edge.width && !read_tile(log, edge, &newest, err))
        return false;
    for (struct tile tile = { edge.level, edge.index, 1 }; tile.width < edge.width; tile.width++) {
        earlier.len = 0;
        if (!holds(log, tile_path(tile).text))
            continue;
        if (!read_tile(log, tile, &earlier, err))
            return false;
        if (!str_eq(buf_text(&earlier), tile_cut(tile, buf_text(&newest))))
            return err_set(err, ERR_MISMATCH, "%s was changed", tile_path(tile).text);
    }
    return true;
}

bool exported_verify(const char *dir, const struct verification *trusted, struct checkpoint *head,
                     struct err *err)
{
    if (!trusted->key_count)
        return err_set(err, ERR_INVALID, "an exported log is verified with a public key; pass --key");
    AUTO(arena_free) struct arena *arena = arena_new(VERIFY_MEMORY_MAX, err);
    struct exported log = { dir };
    struct tiled_log tiles;
    struct checks checks = { 0 };
    if (!arena || !exported_open(arena, dir, &tiles, err) || !(checks.census = census_new(arena, NULL, err)))
        return false;
    if (holds(&log, EXPORTED_RECORDS) &&
        !(checks.records = named_records_new(arena, check_record, &log, err)))
        return false;
    bool ok = tile_verify(&tiles, trusted, check_entry, &checks, head, err);
    for (int level = TILE_ENTRIES; ok && level < TILE_LEVELS; level++)
        ok = check_earlier_partials(&log, arena, tile_at_edge(level, head->size), err);
    return ok;
}
