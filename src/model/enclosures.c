#include "model/enclosures.h"

#include "base/buf.h"

#include <limits.h>

/* Each name is followed by a slash, so no plain path is taken for the path of a file. */
static struct str plain_path(struct buf *plain, struct str path)
{
    size_t names = 0;
    buf_adds(plain, str_starts(path, "/") ? "/" : "");
    for (struct str name; str_next(&path, '/', &name) && !plain->failure;) {
        if (names && str_is(name, "..")) {
            plain->len -= str_after_last(str_head(buf_text(plain), plain->len - 1), '/').len + 1;
            names--;
        } else if (name.len && !str_is(name, ".")) {
            buf_addf(plain, STR_FMT "/", STR_ARG(name));
            names += !str_is(name, "..");
        }
    }
    return plain->failure ? STR_NONE : buf_text(plain);
}

bool enclosures_add(struct enclosures *enclosures, const char *path, const struct str *bytes, struct err *err)
{
    struct buf room = BUF_ON_STACK(PATH_MAX);
    struct str plain = plain_path(&room, str_from(path));
    return !plain.len || (arena_copy(enclosures->by_path.arena, plain, &plain, err) &&
                          map_put(&enclosures->by_path, plain, (void *)bytes, err) &&
                          map_put(&enclosures->by_path, str_from(path), (void *)bytes, err));
}

const struct str *enclosures_find(const struct enclosures *enclosures, const char *path, struct err *err)
{
    struct buf room = BUF_ON_STACK(PATH_MAX);
    const struct str *bytes = map_get(&enclosures->by_path, str_from(path));
    if (!bytes && !(bytes = map_get(&enclosures->by_path, plain_path(&room, str_from(path)))))
        err_set(err, ERR_INVALID, "%s is included here, but was not sent", path);
    return bytes;
}
