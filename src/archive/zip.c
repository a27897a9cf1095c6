#include "archive/zip.h"

#include "base/buf.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* Small, because every entry costs one read for its header. */
#define READ_SIZE (8 * KIB)

DEFINE_AUTO(struct archive *, archive_read_free);

/* libarchive converts every entry's name and date, and the C library opens files when it first does either.
 */
static bool load_conversions(struct err *err)
{
    wchar_t wide;
    if (!setlocale(LC_CTYPE, "C.UTF-8") || mbtowc(&wide, "\xc3\xa9", 2) != 2)
        return err_set(err, ERR_SYSTEM, "this system lacks the C.UTF-8 locale, which reading archives needs");
    if (setenv("TZ", "UTC0", 1) != 0)
        return err_no_memory(err);
    tzset();
    return true;
}

/* The file with a position of our own, since the descriptor's is shared with the parent. */
struct source {
    const struct child_input *input;
    int64_t position;
    int read_errno;
    char bytes[READ_SIZE];
};

static la_ssize_t source_read(struct archive *archive, void *context, const void **bytes)
{
    (void)archive;
    struct source *source = context;
    ssize_t count = pread(source->input->fd, source->bytes, sizeof source->bytes, source->position);
    if (count < 0) {
        source->read_errno = errno;
        return ARCHIVE_FATAL;
    }
    source->position += count;
    *bytes = source->bytes;
    return count;
}

static la_int64_t source_seek(struct archive *archive, void *context, la_int64_t offset, int whence)
{
    (void)archive;
    struct source *source = context;
    int64_t origin = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? source->position : source->input->size;
    if (offset < -origin || offset > source->input->size - origin)
        return ARCHIVE_FATAL;
    return source->position = origin + offset;
}

static la_int64_t source_skip(struct archive *archive, void *context, la_int64_t count)
{
    (void)archive;
    struct source *source = context;
    count = MIN(count, source->input->size - source->position);
    source->position += count;
    return count;
}

static bool unreadable(struct archive *archive, struct err *err)
{
    const char *reason = archive_error_string(archive);
    if (archive_errno(archive) == ENOMEM)
        return err_set(err, ERR_TOO_BIG, "the ZIP archive needs more memory than its limit");
    return err_set(err, ERR_INVALID, "not a readable ZIP archive: " STR_FMT,
                   STR_ARG(str_trim(str_from(reason ? reason : "it is damaged"))));
}

/* Only by the central directory, as installers do. */
static bool open_zip(struct archive *archive, struct source *source, struct err *err)
{
    if (archive_read_support_format_zip_seekable(archive) != ARCHIVE_OK ||
        archive_read_set_seek_callback(archive, source_seek) != ARCHIVE_OK)
        return err_no_memory(err);
    return archive_read_open2(archive, source, NULL, source_read, source_skip, NULL) == ARCHIVE_OK ||
           unreadable(archive, err);
}

static bool path_fits(struct str glob, struct str path)
{
    for (struct str pattern, name; str_cut(glob, '/', &pattern, &glob);)
        if (!str_cut(path, '/', &name, &path) || !str_glob(pattern, name))
            return false;
    return !str_contains(path, "/") && str_glob(glob, path);
}

static bool is_wanted(struct archive_entry *entry, const char *glob)
{
    const char *path = archive_entry_pathname(entry); /* null if it claims to be UTF-8 and is not */
    return path && archive_entry_filetype(entry) != AE_IFDIR && path_fits(str_from(glob), str_from(path));
}

/* Counts what comes out, since the size that an entry declares may be a lie. */
static bool read_entry(struct archive *archive, struct archive_entry *entry, struct buf *bytes,
                       struct err *err)
{
    if (archive_entry_filetype(entry) != AE_IFREG)
        return err_set(err, ERR_INVALID, "it is not a regular file");
    char chunk[READ_SIZE];
    for (la_ssize_t count; (count = archive_read_data(archive, chunk, sizeof chunk)) != 0;) {
        if (count < 0)
            return unreadable(archive, err);
        buf_add(bytes, (struct str){ chunk, (size_t)count });
        if (bytes->failure)
            return err_set(err, ERR_TOO_BIG, "it is over the limit of %zu bytes", bytes->limit);
    }
    return true;
}

static bool read_only_match(struct archive *archive, const char *glob, struct buf *bytes, struct err *err)
{
    bool found = false;
    struct archive_entry *entry;
    for (int count = 1, status; (status = archive_read_next_header(archive, &entry)) != ARCHIVE_EOF;
         count++) {
        /* A warning (an odd name, headers that disagree) spoils only its own entry. */
        if (status != ARCHIVE_OK && (status != ARCHIVE_WARN || is_wanted(entry, glob)))
            return unreadable(archive, err);
        if (count > ZIP_ENTRIES_MAX)
            return err_set(err, ERR_TOO_BIG, "the ZIP archive has over %d entries", ZIP_ENTRIES_MAX);
        if (!is_wanted(entry, glob))
            continue;
        if (found)
            return err_set(err, ERR_INVALID, "the ZIP archive has several entries like %s", glob);
        if (!read_entry(archive, entry, bytes, err))
            return err_wrap(err, "%.200s", archive_entry_pathname(entry));
        found = true;
    }
    return found || err_set(err, ERR_INVALID, "the ZIP archive has no entry like %s", glob);
}

static bool extract(struct arena *arena, const struct child_input *input, struct str *answer, struct err *err)
{
    struct source source = { .input = input };
    AUTO(archive_read_free) struct archive *archive = archive_read_new();
    if (!archive)
        return err_no_memory(err);
    struct buf bytes = buf_start(arena, input->limit);
    bool ok = open_zip(archive, &source, err) && read_only_match(archive, input->argument, &bytes, err);
    if (source.read_errno) /* our disk's fault, not the archive's */
        return err_set(err, ERR_SYSTEM, "read the archive: %s", strerrordesc_np(source.read_errno));
    return ok && buf_finish(&bytes, answer, err);
}

const struct child_task zip_extract_task = { .name = "zip-extract",
                                             .prepare = load_conversions,
                                             .run = extract };
