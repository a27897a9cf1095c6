#include "archive/stream.h"

#include "archive/unpack.h"
#include "base/units.h"

#include <archive.h>
#include <errno.h>
#include <malloc.h>
#define ZLIB_CONST
#include <zlib.h>

#define OUTPUT_SIZE (256 * KIB)
#define LIBRARY_MEMORY_MAX (128 * MIB) /* twice what `xz -9` needs */
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)

struct stream {
    struct window *window;
    enum coding coding;
    int64_t at, end;  /* of the input that is left */
    struct str ready; /* decompressed, but not yet taken */
    bool ended;

    bool unlimited;
    int64_t debt; /* what has come out beyond the ratio, on the worst stretch that ends here */
    int64_t total;

    z_stream zlib;
    struct archive *library; /* for bzip2 and xz */
    struct err library_input_err;
    char output[OUTPUT_SIZE];
};

bool bytes_are_zero(struct str bytes)
{
    return bytes.len == 0 || (bytes.ptr[0] == 0 && memcmp(bytes.ptr, bytes.ptr + 1, bytes.len - 1) == 0);
}

struct stream *stream_new(struct arena *arena, struct window *window, struct err *err)
{
    struct stream *stream = ARENA_NEW(arena, struct stream, 1, err);
    if (!stream || (inflateInit(&stream->zlib) != Z_OK && !err_no_memory(err)))
        return NULL;
    stream->window = window;
    stream_rewind(stream, false);
    return stream;
}

void stream_close(struct stream *stream)
{
    inflateEnd(&stream->zlib);
    archive_read_free(TAKE(stream->library));
}

void stream_rewind(struct stream *stream, bool known)
{
    stream->unlimited = known;
    stream->debt = 0;
    stream->total = 0;
}

static bool uses_library(const struct stream *stream)
{
    return stream->coding == CODING_BZIP2 || stream->coding == CODING_XZ;
}

bool stream_check_limits(const struct stream *stream, int64_t input, int64_t output, struct err *err)
{
    if (stream->unlimited)
        return true;
    if (output > UNPACK_SIZE_MAX - stream->total)
        return err_set(err, ERR_TOO_BIG, "the archive unpacks to over the limit of %s",
                       size_text(UNPACK_SIZE_MAX).text);
    int64_t allowance = uses_library(stream) ? UNPACK_SLOW_ALLOWANCE : UNPACK_ALLOWANCE;
    if (stream->debt + output - input * UNPACK_RATIO_MAX > allowance)
        return err_set(err, ERR_TOO_BIG,
                       "a part of the archive unpacks to over the limit of %d times its size plus %s",
                       UNPACK_RATIO_MAX, size_text(allowance).text);
    return true;
}

bool stream_expect(const struct stream *stream, int64_t size, struct err *err)
{
    return stream_check_limits(stream, stream->end - stream->at, size - (int64_t)stream->ready.len, err);
}

/* Books a step of decompression. */
static bool advance(struct stream *stream, int64_t input, int64_t output, struct err *err)
{
    if (!stream_check_limits(stream, input, output, err))
        return false;
    stream->debt = MAX(stream->debt + output - input * UNPACK_RATIO_MAX, 0);
    stream->total += output;
    stream->at += input;
    return true;
}

static bool cut_short(struct err *err)
{
    return err_set(err, ERR_INVALID, "the data is cut short");
}

static bool next_input(struct stream *stream, struct str *out, struct err *err)
{
    *out = STR_NONE;
    return stream->at == stream->end ||
           window_some(stream->window, stream->at, stream->end - stream->at, out, err);
}

static bool step_plain(struct stream *stream, struct err *err)
{
    stream->ended = stream->at == stream->end;
    return next_input(stream, &stream->ready, err) &&
           advance(stream, (int64_t)stream->ready.len, (int64_t)stream->ready.len, err);
}

static bool step_zlib(struct stream *stream, struct err *err)
{
    struct str input;
    if (!next_input(stream, &input, err))
        return false;
    z_stream *zlib = &stream->zlib;
    zlib->next_in = (const Bytef *)input.ptr;
    zlib->avail_in = (uInt)input.len;
    zlib->next_out = (Bytef *)stream->output;
    zlib->avail_out = OUTPUT_SIZE;
    int status = inflate(zlib, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR)
        return err_no_memory(err);
    if (status == Z_BUF_ERROR)
        return cut_short(err);
    if (status != Z_OK && status != Z_STREAM_END)
        return err_set(err, ERR_INVALID, "the compressed data is damaged (%s)",
                       zlib->msg ? zlib->msg : "no reason");
    stream->ended = status == Z_STREAM_END;
    stream->ready = (struct str){ stream->output, OUTPUT_SIZE - zlib->avail_out };
    return advance(stream, (int64_t)(input.len - zlib->avail_in), (int64_t)stream->ready.len, err);
}

static bool step_deflate(struct stream *stream, struct err *err)
{
    return step_zlib(stream, err) &&
           (!stream->ended || stream->at == stream->end ||
            err_set(err, ERR_INVALID, "the compressed data ends before its stated size"));
}

static bool skip_zeros(struct stream *stream, bool (*step)(struct stream *, struct err *), struct err *err)
{
    for (stream->ended = false; !stream->ended;) {
        if (!step(stream, err))
            return false;
        if (!bytes_are_zero(stream->ready))
            return err_set(err, ERR_INVALID, "there is data after the end of the gzip stream");
    }
    stream->ready = STR_NONE;
    return true;
}

/* npm and pip read on into a second member; Bun and uv do not. */
static bool finish_gzip(struct stream *stream, struct err *err)
{
    while (stream->at < stream->end) {
        struct str next;
        if (!next_input(stream, &next, err))
            return false;
        inflateReset(&stream->zlib);
        if (!skip_zeros(stream, str_starts(next, "\x1f") ? step_zlib : step_plain, err))
            return false;
    }
    return true;
}

static la_ssize_t feed_library(struct archive *library, void *context, const void **bytes)
{
    (void)library;
    struct stream *stream = context;
    struct str input;
    if (!next_input(stream, &input, &stream->library_input_err) ||
        !advance(stream, (int64_t)input.len, 0, &stream->library_input_err))
        return ARCHIVE_FATAL;
    *bytes = input.ptr;
    return (la_ssize_t)input.len;
}

static bool library_is_greedy(struct err *err)
{
    return err_set(err, ERR_TOO_BIG, "decompressing the archive needs over the limit of %s of memory",
                   size_text(LIBRARY_MEMORY_MAX).text);
}

static bool library_failed(const struct stream *stream, struct err *err)
{
    if (stream->library_input_err.kind) {
        *err = stream->library_input_err;
        return false;
    }
    if (archive_errno(stream->library) == ENOMEM)
        return library_is_greedy(err);
    return err_set(err, ERR_INVALID, "the compressed data is damaged");
}

/* libarchive grants any dictionary that an xz block asks for, so we look at what it has mapped. */
static bool check_library_memory(size_t mapped_before, struct err *err)
{
    return mallinfo2().hblkhd <= mapped_before + LIBRARY_MEMORY_MAX || library_is_greedy(err);
}

static bool start_library(struct stream *stream, struct err *err)
{
    archive_read_free(stream->library);
    struct archive *library = stream->library = archive_read_new();
    if (!library)
        return err_no_memory(err);
    /* Anything but ARCHIVE_OK means that it would start a program instead. */
    if ((stream->coding == CODING_XZ ? archive_read_support_filter_xz(library)
                                     : archive_read_support_filter_bzip2(library)) != ARCHIVE_OK ||
        archive_read_support_format_raw(library) != ARCHIVE_OK)
        return err_set(err, ERR_SYSTEM, "this system's libarchive cannot read bzip2 or xz");
    struct archive_entry *entry;
    size_t mapped = mallinfo2().hblkhd;
    if (archive_read_open(library, stream, NULL, feed_library, NULL) != ARCHIVE_OK ||
        archive_read_next_header(library, &entry) != ARCHIVE_OK)
        return library_failed(stream, err);
    int layers = archive_filter_count(library) - 1; /* the last filter is the file itself */
    if (layers != 1)
        return err_set(err, ERR_INVALID, "the archive is not compressed exactly once");
    return check_library_memory(mapped, err);
}

static bool step_library(struct stream *stream, struct err *err)
{
    size_t mapped = mallinfo2().hblkhd;
    la_ssize_t count = archive_read_data(stream->library, stream->output, OUTPUT_SIZE);
    if (count < 0)
        return library_failed(stream, err);
    stream->ended = count == 0;
    stream->ready = (struct str){ stream->output, (size_t)count };
    return check_library_memory(mapped, err) && advance(stream, 0, count, err);
}

bool stream_start(struct stream *stream, enum coding coding, int64_t from, int64_t to, struct err *err)
{
    stream->coding = coding;
    stream->at = from;
    stream->end = to;
    stream->ready = STR_NONE;
    stream->ended = false;
    if (uses_library(stream))
        return start_library(stream, err);
    return inflateReset2(&stream->zlib, coding == CODING_GZIP ? GZIP_WINDOW_BITS : -MAX_WBITS) == Z_OK ||
           err_no_memory(err);
}

bool stream_take(struct stream *stream, int64_t limit, struct str *out, struct err *err)
{
    static bool (*const steps[])(struct stream *, struct err *) = {
        [CODING_PLAIN] = step_plain,   [CODING_DEFLATE] = step_deflate, [CODING_GZIP] = step_zlib,
        [CODING_BZIP2] = step_library, [CODING_XZ] = step_library,
    };
    while (stream->ready.len == 0 && !stream->ended)
        if (!steps[stream->coding](stream, err))
            return false;
    if (stream->ready.len == 0 && stream->coding == CODING_GZIP && !finish_gzip(stream, err))
        return false;
    *out = str_head(stream->ready, (size_t)limit);
    stream->ready = str_skip(stream->ready, out->len);
    return true;
}

bool stream_read(struct stream *stream, char *bytes, size_t size, struct err *err)
{
    for (struct str chunk; size > 0; bytes += chunk.len, size -= chunk.len) {
        if (!stream_take(stream, (int64_t)size, &chunk, err))
            return false;
        if (chunk.len == 0)
            return cut_short(err);
        memcpy(bytes, chunk.ptr, chunk.len);
    }
    return true;
}

bool stream_skip(struct stream *stream, int64_t size, struct err *err)
{
    for (struct str chunk; size > 0; size -= (int64_t)chunk.len) {
        if (stream->coding == CODING_PLAIN && stream->ready.len == 0)
            return size <= stream->end - stream->at ? advance(stream, size, size, err) : cut_short(err);
        if (!stream_take(stream, size, &chunk, err))
            return false;
        if (chunk.len == 0)
            return cut_short(err);
    }
    return true;
}
