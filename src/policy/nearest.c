#include "policy/nearest.h"

struct neighbourhood {
    struct arena *arena;
    const struct ecosystem *ecosystem;
    const struct listed_file *centre;
    file_list all; /* as a client would try them, so mostly from the highest down */
};

static bool add_if_fitting(const struct neighbourhood *around, size_t at, bool in_line, int side,
                           file_list *out, struct err *err)
{
    const struct listed_file *file = around->all.items[at];
    bool fits = str_eq(str_before(file->version, '.'), str_before(around->centre->version, '.')) == in_line &&
                around->ecosystem->compare(file, around->centre) == side;
    return !fits || LIST_PUSH(around->arena, out, file, err);
}

static bool add_lower(const struct neighbourhood *around, bool in_line, file_list *out, struct err *err)
{
    for (size_t i = 0; i < around->all.count; i++)
        if (!add_if_fitting(around, i, in_line, -1, out, err))
            return false;
    return true;
}

/* Versions in reverse, but the files of each in their order. */
static bool add_higher(const struct neighbourhood *around, bool in_line, file_list *out, struct err *err)
{
    const struct listed_file **files = around->all.items;
    for (size_t end = around->all.count, start = end; end > 0; end = start) {
        while (start > 0 && str_eq(files[start - 1]->version, files[end - 1]->version))
            start--;
        for (size_t i = start; i < end; i++)
            if (!add_if_fitting(around, i, in_line, 1, out, err))
                return false;
    }
    return true;
}

bool nearest_releases(struct arena *arena, const struct package_facts *package,
                      const struct listed_file *file, file_list *out, struct err *err)
{
    struct neighbourhood around = { arena, package->ecosystem, file, { 0 } };
    if (!package->ecosystem->candidates(arena, package->listing, STR_NONE, &around.all, err))
        return false;
    *out = file ? (file_list){ 0 } : around.all;
    return !file || (add_lower(&around, true, out, err) && add_higher(&around, true, out, err) &&
                     add_lower(&around, false, out, err) && add_higher(&around, false, out, err));
}
