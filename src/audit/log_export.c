#include "audit/log_export.h"

#include "audit/exported.h"
#include "audit/log_tiles.h"
#include "audit/named_records.h"
#include "audit/tile_entries.h"
#include "base/fs.h"
#include "store/records.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define EXPORT_MEMORY_MAX (4 * BUNDLE_SIZE_MAX)

/* These three get their real names when they are complete. The first is written before any tile, so that an
 * export that was cut short still says whose tiles it left. */
#define NEXT_CHECKPOINT ".next-checkpoint"
#define NEXT_RECORDS ".next-records"
#define NEXT_FILE ".next-file"

struct exporter {
    struct arena *arena;
    struct db *db;
    struct log_source *published; /* if there is no database */
    const char *dir;
    int dir_fd;
    struct tile_tree *tree;
    struct str note;
    uint64_t published_size;
    const char *records; /* the folder that they go to, or null */
    struct export_report report;
};

static struct fs_path place(const struct exporter *exporter, const char *name)
{
    return fs_path(exporter->dir, name);
}

static bool holds(const struct exporter *exporter, const char *name)
{
    return fs_exists(place(exporter, name).text);
}

static bool move(const struct exporter *exporter, const char *from, const char *to, struct err *err)
{
    return renameat(exporter->dir_fd, from, exporter->dir_fd, to) == 0 ||
           err_errno(err, "write %s", place(exporter, to).text);
}

/* The file appears whole. It is not synced: one sync of all, before the checkpoint, is far quicker. */
static bool put(const struct exporter *exporter, const char *name, struct str bytes, struct err *err)
{
    struct fs_path folder = place(exporter, name);
    *strrchr(folder.text, '/') = '\0';
    if (!fs_exists(folder.text) && !fs_make_dirs(folder.text, 0777, err))
        return false;
    AUTO(fd_close)
    int fd = openat(exporter->dir_fd, NEXT_FILE, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return err_errno(err, "write %s", place(exporter, name).text);
    if (!fd_write(fd, bytes, err) || (close(fd_take(&fd)) != 0 && !err_errno(err, "write")))
        return err_wrap(err, "%s", place(exporter, name).text);
    return move(exporter, NEXT_FILE, name, err);
}

static bool check_continues(const struct exporter *exporter, const char *name, uint64_t *size,
                            struct err *err)
{
    struct fs_path path = place(exporter, name);
    struct str note, origin, our_origin;
    struct checkpoint theirs, ours;
    if (!fs_exists(path.text))
        return true;
    if (!fs_read(exporter->arena, path.text, NOTE_MAX, &note, err) ||
        !checkpoint_peek(exporter->note, &our_origin, &ours, err))
        return false;
    if (!checkpoint_peek(note, &origin, &theirs, err))
        return err_wrap(err, "%s", path.text);
    if (!str_eq(origin, our_origin))
        return err_set(err, ERR_MISMATCH, "%s is of another log, " STR_FMT, path.text, STR_ARG(origin));
    *size = theirs.size;
    return tile_tree_continues(exporter->tree, &theirs, path.text, err);
}

static bool check_folder(struct exporter *exporter, struct err *err)
{
    uint64_t unpublished_size;
    if (!holds(exporter, CHECKPOINT_PATH) && !holds(exporter, NEXT_CHECKPOINT) &&
        (holds(exporter, EXPORTED_TILES) || holds(exporter, EXPORTED_RECORDS)))
        return err_set(err, ERR_MISMATCH, "%s has tiles or records, but no checkpoint to say of which log",
                       exporter->dir);
    return check_continues(exporter, CHECKPOINT_PATH, &exporter->published_size, err) &&
           check_continues(exporter, NEXT_CHECKPOINT, &unpublished_size, err);
}

/* A file that no checkpoint has covered may not have reached the disk whole, so it is written again. */
static bool is_published(const struct exporter *exporter, struct tile tile)
{
    return tile.width <= tile_in_tree(tile.level, tile.index, exporter->published_size).width &&
           holds(exporter, tile_path(tile).text);
}

static bool write_tile(struct exporter *exporter, struct tile tile, struct buf *bundle, struct err *err)
{
    struct str bytes;
    bool ok =
        tile.level == TILE_ENTRIES
            ? tile_entries_bundle(exporter->tree, tile.index, bundle, err) && buf_finish(bundle, &bytes, err)
            : tile_tree_tile(exporter->tree, tile.level, tile.index, &bytes, err);
    exporter->report.tiles++;
    return (ok || err_wrap(err, "the log is damaged")) && put(exporter, tile_path(tile).text, bytes, err);
}

static bool write_tiles(struct exporter *exporter, struct err *err)
{
    struct buf bundle = buf_start(exporter->arena, BUNDLE_SIZE_MAX);
    for (int level = TILE_ENTRIES; level < TILE_LEVELS; level++) {
        struct tile tile;
        for (uint64_t index = 0; (tile = tile_in_tree(level, index, exporter->report.head.size)).width;
             index++)
            if (!is_published(exporter, tile) && !write_tile(exporter, tile, &bundle, err))
                return false;
    }
    return true;
}

static bool is_stored(const char *path, const struct sha256 *digest)
{
    AUTO(fd_close) int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct sha256 actual;
    struct err unused;
    return fd >= 0 && sha256_of_file(fd, &actual, &unused) && sha256_eq(&actual, digest);
}

static bool read_record(const struct exporter *exporter, struct arena *arena, const char *hex,
                        struct str *body, struct err *err)
{
    const struct log_source *source = exporter->published;
    struct str path;
    if (!source)
        return records_get(exporter->db, arena, str_from(hex), body, err);
    return arena_printf(arena, &path, err, RECORDS_PATH "%s", hex) &&
           source->get(source->context, arena, path.ptr, SIZE_MAX, body, err) &&
           records_check_body(str_from(hex), *body, err);
}

static bool write_record(void *context, const struct sha256 *digest, struct err *err)
{
    struct exporter *exporter = context;
    struct fs_path name = fs_path(exporter->records, sha256_hex(digest).text);
    if (is_stored(place(exporter, name.text).text, digest))
        return true;
    AUTO(arena_free) struct arena *scratch = arena_new(SIZE_MAX, err);
    struct str body;
    exporter->report.records++;
    return scratch && read_record(exporter, scratch, sha256_hex(digest).text, &body, err) &&
           put(exporter, name.text, body, err);
}

static bool write_records(struct exporter *exporter, bool wanted, struct err *err)
{
    bool has_them = holds(exporter, EXPORTED_RECORDS);
    if (!has_them && !wanted)
        return true;
    exporter->records = has_them ? EXPORTED_RECORDS : NEXT_RECORDS;
    struct named_records *named = named_records_new(exporter->arena, write_record, exporter, err);
    return named && fs_make_dirs(place(exporter, exporter->records).text, 0777, err) &&
           tile_entries_walk(exporter->tree, has_them ? exporter->published_size : 0, named_records_visit,
                             named, err);
}

static bool publish(struct exporter *exporter, struct err *err)
{
    if ((exporter->report.tiles || exporter->records) && syncfs(exporter->dir_fd) != 0)
        return err_errno(err, "sync %s", exporter->dir);
    if (str_is(str_from(exporter->records), NEXT_RECORDS) &&
        !move(exporter, NEXT_RECORDS, EXPORTED_RECORDS, err))
        return false;
    return move(exporter, NEXT_CHECKPOINT, CHECKPOINT_PATH, err);
}

static bool remove_outgrown_partials(const struct exporter *exporter, struct err *err)
{
    for (int level = TILE_ENTRIES; level < TILE_LEVELS; level++) {
        uint64_t end = tile_at_edge(level, exporter->report.head.size).index;
        for (uint64_t index = tile_at_edge(level, exporter->published_size).index; index < end; index++) {
            struct tile_path partials = tile_path((struct tile){ level, index, 1 });
            *strrchr(partials.text, '/') = '\0';
            if (!fs_remove_tree(place(exporter, partials.text).text, err))
                return false;
        }
    }
    return true;
}

static struct tile_tree *open_tree(struct exporter *exporter, struct err *err)
{
    struct log_source *source = exporter->published;
    struct checkpoint head;
    struct str origin;
    if (!source)
        return log_tree_open(exporter->db, exporter->arena, &exporter->note, err);
    return source->get(source->context, exporter->arena, CHECKPOINT_PATH, NOTE_MAX, &exporter->note, err) &&
                   checkpoint_peek(exporter->note, &origin, &head, err)
               ? tile_tree_open(exporter->arena, log_source_tiles(source), &head, err)
               : NULL;
}

/* The head is read under the folder's lock, so that of two exports the later has the larger tree. */
static bool export_locked(struct exporter *exporter, bool with_records, struct err *err)
{
    if (!(exporter->tree = open_tree(exporter, err)))
        return false;
    exporter->report.head = *tile_tree_head(exporter->tree);
    if (!check_folder(exporter, err))
        return err_wrap(err, "nothing was exported");
    return fs_remove_tree(place(exporter, NEXT_FILE).text, err) &&
           fs_replace(place(exporter, NEXT_CHECKPOINT).text, exporter->note, 0666, err) &&
           write_tiles(exporter, err) && write_records(exporter, with_records, err) &&
           publish(exporter, err) && remove_outgrown_partials(exporter, err);
}

static bool export(struct exporter exporter, bool with_records, struct export_report *report, struct err *err)
{
    const char *dir = exporter.dir;
    AUTO(arena_free) struct arena *arena = arena_new(EXPORT_MEMORY_MAX, err);
    AUTO(fd_close) int dir_fd = -1;
    if (!arena || !fs_check_path_room(dir, err) || !fs_make_dirs(dir, 0777, err) ||
        !fs_lock(dir, &dir_fd, err))
        return false;
    exporter.arena = arena;
    exporter.dir_fd = dir_fd;
    if (!export_locked(&exporter, with_records, err))
        return false;
    *report = exporter.report;
    return true;
}

bool log_export(struct db *db, const char *dir, bool with_records, struct export_report *report,
                struct err *err)
{
    return export((struct exporter){ .db = db, .dir = dir }, with_records, report, err);
}

bool log_export_published(struct log_source *source, const char *dir, bool with_records,
                          struct export_report *report, struct err *err)
{
    return export((struct exporter){ .published = source, .dir = dir }, with_records, report, err);
}
