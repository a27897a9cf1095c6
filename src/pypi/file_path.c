#include "pypi/file_path.h"

#include "model/dist_file.h"
#include "model/names.h"
#include "pypi/pypi.h"

enum file_part pypi_eat_part(struct str *path)
{
    if (str_eat_suffix(path, ".metadata"))
        return PART_SIDECAR;
    bool is_provenance = str_eat_suffix(path, PYPI_PROVENANCE_SUFFIX) || str_eat_suffix(path, "/provenance");
    return is_provenance ? PART_ATTESTATIONS : PART_FILE;
}

static bool is_of(struct arena *arena, struct str name, struct file_path *file)
{
    struct dist_file dist;
    struct err invalid;
    return pypi_name_normalize(arena, name, &file->name, &invalid) &&
           dist_file_identify(file->file_name, file->name, &dist);
}

/* "a-1-2.tar.gz" may be a 1-2 or a-1 2: the folder decides if it names either, and else the longer name. */
bool pypi_read_path(struct arena *arena, struct str path, struct file_path *out)
{
    struct file_path file = { .part = pypi_eat_part(&path) };
    if (!str_cut_last(path, '/', &path, &file.file_name) || file.file_name.len > DIST_FILE_NAME_MAX)
        return false;
    file.is_guess = str_ends(file.file_name, ".tgz"); /* which is mostly npm's */
    bool found = is_of(arena, str_after_last(path, '/'), &file);
    for (struct str name = file.file_name, rest; !found && str_cut_last(name, '-', &name, &rest);)
        found = is_of(arena, name, &file);
    if (found)
        *out = file;
    return found;
}
