#include "model/listing.h"

#include <stdlib.h>

bool listing_add(struct arena *arena, struct listing *listing, const struct listed_file *file,
                 struct err *err)
{
    if (listing->files.count == LISTING_FILES_MAX)
        return err_set(err, ERR_TOO_BIG, "it lists more than %d files", LISTING_FILES_MAX);
    return LIST_PUSH(arena, &listing->files, *file, err);
}

static bool index_by_name(struct listing *listing, struct err *err)
{
    for (size_t i = 0; i < listing->files.count; i++)
        if (!map_put(&listing->by_name, listing->files.items[i].name, &listing->files.items[i], err))
            return false;
    return true;
}

bool listing_finish(struct arena *arena, struct listing *listing, struct err *err)
{
    if (!listing->files.count && listing->skipped)
        return err_set(err, ERR_INVALID, "none of its %zu entries is a release that the gate can serve",
                       listing->skipped);
    listing->by_name.arena = arena;
    if (!index_by_name(listing, err))
        return false;
    if (listing->by_name.count == listing->files.count)
        return true;

    struct listed_file *files = listing->files.items;
    size_t kept = 0;
    for (size_t i = 0; i < listing->files.count; i++)
        if (listing_find(listing, files[i].name) == &files[i])
            files[kept++] = files[i];
    listing->files.count = kept;
    return index_by_name(listing, err);
}

size_t listing_count_undated(const struct listing *listing)
{
    size_t count = 0;
    for (size_t i = 0; i < listing->files.count; i++)
        count += listing->files.items[i].date.source == DATE_UNKNOWN;
    return count;
}

struct sorting {
    file_order *order;
    const void *context;
};

static int compare_files(const void *left, const void *right, void *argument)
{
    const struct sorting *sorting = argument;
    const struct listed_file *a = *(const struct listed_file *const *)left;
    const struct listed_file *b = *(const struct listed_file *const *)right;
    int order = sorting->order(a, b, sorting->context);
    return order ? order : str_compare(a->name, b->name);
}

void files_sort(file_list *files, file_order *order, const void *context)
{
    if (files->count > 1)
        qsort_r(files->items, files->count, sizeof(void *), compare_files,
                &(struct sorting){ order, context });
}

struct str file_line(const struct listed_file *file)
{
    size_t start = str_starts(file->version, "0.") ? 2 : 0;
    return str_head(file->version, start + str_before(str_skip(file->version, start), '.').len);
}
