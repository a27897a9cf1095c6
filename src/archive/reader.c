#include "archive/reader.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

DEFINE_AUTO(struct archive *, archive_read_free);

/* libarchive converts every entry's name and date, and the C library opens files when it first does either.
 */
bool reader_prepare(struct err *err)
{
    wchar_t wide;
    if (!setlocale(LC_CTYPE, "C.UTF-8") || mbtowc(&wide, "\xc3\xa9", 2) != 2)
        return err_set(err, ERR_SYSTEM, "this system lacks the C.UTF-8 locale, which reading archives needs");
    if (setenv("TZ", "UTC0", 1) != 0)
        return err_no_memory(err);
    tzset();
    return true;
}

bool reader_run(struct arena *arena, const struct child_input *input, const char *noun, reader_user *use,
                struct str *answer, struct err *err)
{
    AUTO(archive_read_free) struct archive *archive = archive_read_new();
    if (!archive)
        return err_no_memory(err);
    struct reader reader = { .archive = archive, .noun = noun, .input = input };
    struct buf bytes = buf_start(arena, input->limit);
    bool ok = use(&reader, &bytes, err);
    if (reader.read_errno) /* our disk's fault, not the archive's */
        return err_set(err, ERR_SYSTEM, "read the archive: %s", strerrordesc_np(reader.read_errno));
    return ok && buf_finish(&bytes, answer, err);
}

static la_ssize_t input_read(struct archive *archive, void *context, const void **bytes)
{
    (void)archive;
    struct reader *reader = context;
    ssize_t count = pread(reader->input->fd, reader->chunk, sizeof reader->chunk, reader->position);
    if (count < 0) {
        reader->read_errno = errno;
        return ARCHIVE_FATAL;
    }
    reader->position += count;
    *bytes = reader->chunk;
    return count;
}

static la_int64_t input_seek(struct archive *archive, void *context, la_int64_t offset, int whence)
{
    (void)archive;
    struct reader *reader = context;
    int64_t origin = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? reader->position : reader->input->size;
    if (offset < -origin || offset > reader->input->size - origin)
        return ARCHIVE_FATAL;
    return reader->position = origin + offset;
}

static la_int64_t input_skip(struct archive *archive, void *context, la_int64_t count)
{
    (void)archive;
    struct reader *reader = context;
    count = MIN(count, reader->input->size - reader->position);
    reader->position += count;
    return count;
}

bool reader_fail(const struct reader *reader, struct err *err)
{
    const char *reason = archive_error_string(reader->archive);
    if (archive_errno(reader->archive) == ENOMEM)
        return err_set(err, ERR_TOO_BIG, "the %s needs more memory than its limit", reader->noun);
    return err_set(err, ERR_INVALID, "not a readable %s: " STR_FMT, reader->noun,
                   STR_ARG(str_trim(str_from(reason ? reason : "it is damaged"))));
}

bool reader_open(struct reader *reader, struct err *err)
{
    if (archive_read_set_seek_callback(reader->archive, input_seek) != ARCHIVE_OK)
        return err_no_memory(err);
    return archive_read_open2(reader->archive, reader, NULL, input_read, input_skip, NULL) == ARCHIVE_OK ||
           reader_fail(reader, err);
}

bool reader_next(struct reader *reader, struct archive_entry **out, bool *suspect, struct err *err)
{
    int status = archive_read_next_header(reader->archive, out);
    *suspect = status == ARCHIVE_WARN;
    if (status == ARCHIVE_EOF) {
        *out = NULL;
        return true;
    }
    if (status != ARCHIVE_OK && !*suspect)
        return reader_fail(reader, err);
    return ++reader->entry_count <= READER_ENTRIES_MAX ||
           err_set(err, ERR_TOO_BIG, "the %s has over %d entries", reader->noun, READER_ENTRIES_MAX);
}

/* Counts what comes out, since the size that an entry declares may be a lie. */
static bool add_content(struct reader *reader, struct archive_entry *entry, struct buf *bytes,
                        struct err *err)
{
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry))
        return err_set(err, ERR_INVALID, "it is not a regular file");
    char chunk[READER_CHUNK];
    for (la_ssize_t count; (count = archive_read_data(reader->archive, chunk, sizeof chunk)) != 0;) {
        if (count < 0)
            return reader_fail(reader, err);
        buf_add(bytes, (struct str){ chunk, (size_t)count });
        if (bytes->failure)
            return err_set(err, ERR_TOO_BIG, "it is over the limit of %zu bytes", bytes->limit);
    }
    return true;
}

bool reader_add_content(struct reader *reader, struct archive_entry *entry, struct buf *bytes,
                        struct err *err)
{
    return add_content(reader, entry, bytes, err) || err_wrap(err, "%.200s", archive_entry_pathname(entry));
}

bool path_fits_glob(struct str path, struct str glob)
{
    for (struct str pattern, name; str_cut(glob, '/', &pattern, &glob);)
        if (!str_cut(path, '/', &name, &path) || !str_glob(pattern, name))
            return false;
    return !str_contains(path, "/") && str_glob(glob, path);
}
