#include "archive/window.h"

#include <assert.h>
#include <errno.h>
#include <unistd.h>

struct window *window_new(struct arena *arena, const struct child_input *input, size_t stride,
                          struct err *err)
{
    struct window *window = ARENA_NEW(arena, struct window, 1, err);
    if (window) {
        window->input = input;
        window->stride = stride;
    }
    return window;
}

static bool move_to(struct window *window, int64_t at, size_t size, struct err *err)
{
    assert(size <= WINDOW_SIZE);
    if (at < 0 || at > window->input->size - (int64_t)size)
        return err_set(err, ERR_INVALID, "the archive is cut short");
    if (at >= window->start && at + (int64_t)size <= window->start + (int64_t)window->len)
        return true;
    window->start = at;
    for (window->len = 0; window->len < size;) {
        ssize_t count = pread(window->input->fd, window->bytes + window->len,
                              MAX(size, window->stride) - window->len, at + (int64_t)window->len);
        if (count <= 0) /* our disk's fault, not the archive's */
            return err_set(err, ERR_SYSTEM, "read the archive: %s",
                           count ? strerrordesc_np(errno) : "it shrank");
        window->len += (size_t)count;
    }
    return true;
}

static struct str bytes_from(const struct window *window, int64_t at)
{
    return str_skip((struct str){ window->bytes, window->len }, (size_t)(at - window->start));
}

bool window_view(struct window *window, int64_t at, size_t size, struct str *out, struct err *err)
{
    if (!move_to(window, at, size, err))
        return false;
    *out = str_head(bytes_from(window, at), size);
    return true;
}

bool window_some(struct window *window, int64_t at, int64_t limit, struct str *out, struct err *err)
{
    if (!move_to(window, at, 1, err))
        return false;
    *out = str_head(bytes_from(window, at), (size_t)limit);
    return true;
}
