#include "archive/zip_stream.h"

#include "archive/reader.h"

/* A part is the path, a NUL and the content. */
static bool send_file(struct reader *reader, struct str path, struct buf *part, struct err *err)
{
    part->len = 0;
    buf_add(part, str_head(path, ZIP_STREAM_PATH_ROOM - 1));
    buf_addc(part, '\0');
    char chunk[READER_CHUNK];
    for (size_t room = reader->input->limit - ZIP_STREAM_PATH_ROOM; room > 0;) {
        la_ssize_t count = archive_read_data(reader->archive, chunk, MIN(room, sizeof chunk));
        if (count < 0)
            return reader_fail(reader, err);
        if (count == 0)
            break;
        buf_add(part, (struct str){ chunk, (size_t)count });
        room -= (size_t)count;
    }
    return part->failure ? err_no_memory(err) : child_send_part(buf_text(part), err);
}

static bool send_files(struct reader *reader, struct buf *answer, struct err *err)
{
    if (archive_read_support_format_zip_seekable(reader->archive) != ARCHIVE_OK)
        return err_no_memory(err);
    if (!reader_open(reader, err))
        return false;
    struct buf part = buf_start(answer->arena, reader->input->limit);
    bool suspect;
    for (struct archive_entry *entry; reader_next(reader, &entry, &suspect, err);) {
        if (!entry)
            return true;
        struct str path = str_from(archive_entry_pathname(entry));
        if (archive_entry_filetype(entry) != AE_IFREG || !str_ends(path, reader->input->argument))
            continue;
        if (suspect ? !reader_fail(reader, err) : !send_file(reader, path, &part, err))
            return err_wrap(err, STR_FMT, STR_ARG(str_head(path, ZIP_STREAM_PATH_ROOM)));
    }
    return false;
}

static bool stream(struct arena *arena, const struct child_input *input, struct str *answer, struct err *err)
{
    return reader_run(arena, input, "ZIP archive", send_files, answer, err);
}

const struct child_task zip_stream_task = { .name = "zip-stream", .prepare = reader_prepare, .run = stream };

bool zip_stream_read_part(struct str part, struct archive_file *out, struct err *err)
{
    return str_cut(part, '\0', &out->path, &out->content) ||
           err_set(err, ERR_SYSTEM, "the confined child sent a file without a path");
}
