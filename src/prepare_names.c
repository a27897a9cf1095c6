/* A step of the build: `prepare_names IMAGE ECOSYSTEM.txt...` reads and indexes the shipped lists of popular
 * names, so that no start of the program has to. The image has two blocks for each list, its ecosystem and
 * its set, and then an empty one. */
#include "base/fs.h"
#include "policy/name_image.h"
#include "policy/name_set.h"
#include "policy/popular.h"
#include "policy/ranking.h"

#include <stdio.h>

#define MEMORY_MAX ((size_t)GIB)

static bool add_list(struct arena *arena, const char *path, struct buf *image, struct err *err)
{
    struct str id = str_before(str_after_last(str_from(path), '/'), '.'), text, saved;
    const struct dialect *dialect = dialect_named(id);
    if (!dialect)
        return err_set(err, ERR_INVALID, "%s is named after no ecosystem", path);
    str_list names;
    if (!fs_read(arena, path, POPULAR_FILE_MAX, &text, err) ||
        !ranking_read(arena, dialect, path, text, &names, err))
        return false;
    AUTO(name_set_free) struct name_set *set = name_set_new(names, err);
    struct buf tables = buf_start(arena, MEMORY_MAX);
    if (!set || !name_set_save(set, &tables, err) || !buf_finish(&tables, &saved, err))
        return false;
    name_image_add(image, id.ptr, id.len);
    name_image_add(image, saved.ptr, saved.len);
    return true;
}

static bool prepare(const char *output, char *const lists[], struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(MEMORY_MAX, err);
    if (!arena)
        return false;
    struct buf image = buf_start(arena, MEMORY_MAX);
    for (; *lists; lists++)
        if (!add_list(arena, *lists, &image, err))
            return false;
    name_image_add(&image, "", 0);
    struct str bytes;
    return buf_finish(&image, &bytes, err) && fs_replace(output, bytes, 0644, err);
}

int main(int argc, char **argv)
{
    struct err err;
    if (argc > 1 ? prepare(argv[1], argv + 2, &err) : err_set(&err, ERR_INVALID, "name the image to write"))
        return 0;
    fprintf(stderr, "prepare_names: %s\n", err.text);
    return 1;
}
