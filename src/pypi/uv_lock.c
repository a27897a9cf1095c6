#include "pypi/location.h"
#include "pypi/lock_entry.h"
#include "pypi/project_formats.h"

#define NEWEST_FORMAT 1

static bool read_package(struct intake *intake, const struct toml *package, struct lock_entry *entry)
{
    static const char *const folders[] = { "editable", "virtual", "directory" };
    static const char *const others[] = { "git", "url", "path", "registry" };
    const struct toml *source;
    if (!intake_get(intake, package, "source", TOML_TABLE, &source))
        return false;
    const struct toml *kind = toml_first(source);
    if (kind && !kind->next) {
        if (str_is(kind->key, "registry") && location_is_web(kind->text))
            return lock_entry_check_files(intake, entry, package) && lock_entry_add(intake, entry);
        if (str_is_any(kind->key, folders, COUNT(folders)))
            return lock_entry_add_from(intake, entry, FROM_FOLDER, toml_string(kind));
    }
    for (; kind; kind = kind->next)
        if (str_is_any(kind->key, others, COUNT(others)))
            return lock_entry_add_from(intake, entry, FROM_URL, toml_string(kind));
    return err_set(intake->err, ERR_INVALID, STR_FMT " has no source of a known kind", STR_ARG(entry->name));
}

static bool read_root(struct intake *intake, const struct toml *root)
{
    if (toml_get(root, "distribution"))
        return err_set(intake->err, ERR_INVALID, "this is from a uv before 0.3; run uv lock again");
    return lock_check_version(intake, root, "version", NEWEST_FORMAT) &&
           lock_read_entries(intake, root, "package", read_package);
}

bool uv_lock_read(struct arena *arena, const struct project_source *source, struct project_file *out,
                  struct err *err)
{
    return intake_toml(arena, source, read_root, out, err);
}
