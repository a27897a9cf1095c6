#include "command/line_input.h"

#include "base/fs.h"
#include "base/text.h"
#include "command/visit.h"
#include "policy/words.h"

#include <unistd.h>

static bool is_standard_input(const char *path)
{
    return strcmp(path, "-") == 0;
}

const char *line_input_name(const char *path)
{
    return is_standard_input(path) ? "standard input" : path;
}

bool line_input_exists(const char *path)
{
    return visit_current() ? visit_upload(visit_current(), path) != NULL : fs_exists(path);
}

static bool read_upload(const char *name, size_t limit, struct str *out, struct err *err)
{
    const struct upload *upload = visit_upload(visit_current(), name);
    if (!upload)
        return err_set(err, ERR_INVALID, "the request has no file called %s", name);
    if (upload->bytes.len > limit)
        return err_set(err, ERR_TOO_BIG, "%s is over the limit of %zu bytes", name, limit);
    *out = upload->bytes;
    return true;
}

bool line_input_bytes(struct arena *arena, const char *path, size_t limit, struct str *out, struct err *err)
{
    if (visit_current())
        return read_upload(path, limit, out, err);
    return is_standard_input(path) ? fd_read(arena, STDIN_FILENO, limit, out, err)
                                   : fs_read(arena, path, limit, out, err);
}

/* Lists are pasted from advisories and chat, with their bullets. */
static struct str without_bullet(struct str line)
{
    line = str_trim(line);
    if (!str_eat(&line, "- ") && !str_eat(&line, "\u2022 "))
        str_eat(&line, "* ");
    return line;
}

bool line_input_read(struct arena *arena, const char *path, const struct line_reader *reader, struct err *err)
{
    struct str rest, line;
    if (!line_input_bytes(arena, path, reader->file_max, &rest, err))
        return err_as(err, ERR_INVALID);
    if (!text_from_file(arena, rest, &rest, err))
        return err_wrap(err, "%s", line_input_name(path));
    for (size_t number = 1; str_next(&rest, '\n', &line); number++)
        if (!words_tidy(arena, line, &line, err) || !reader->read(reader->context, without_bullet(line), err))
            return err_wrap(err, "%s:%zu", line_input_name(path), number);
    return true;
}
