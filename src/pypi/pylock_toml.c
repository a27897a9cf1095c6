/* The standard lockfile (PEP 751). */
#include "pypi/lock_entry.h"
#include "pypi/project_formats.h"

#define NEWEST_FORMAT 1

static bool read_direct(struct intake *intake, const struct toml *source, const struct lock_entry *entry)
{
    struct str url, path;
    return intake_text(intake, source, "url", &url) && intake_text(intake, source, "path", &path) &&
           lock_entry_add_from(intake, entry, str_is(source->key, "directory") ? FROM_FOLDER : FROM_URL,
                               url.len ? url : path);
}

static bool read_package(struct intake *intake, const struct toml *package, struct lock_entry *entry)
{
    static const char *const direct_keys[] = { "vcs", "archive", "directory" };
    const struct toml *direct = NULL;
    size_t source_count = toml_get(package, "sdist") || toml_first(toml_get(package, "wheels"));
    for (const struct toml *member = package->first; member; member = member->next) {
        if (str_is_any(member->key, direct_keys, COUNT(direct_keys))) {
            direct = member;
            source_count++;
        }
    }
    if (source_count != 1)
        return err_set(intake->err, ERR_INVALID,
                       STR_FMT " needs exactly one source: wheels or an sdist, vcs, archive or directory",
                       STR_ARG(entry->name));
    if (direct)
        return read_direct(intake, direct, entry);
    return lock_entry_check_files(intake, entry, package) && lock_entry_add(intake, entry);
}

static bool read_root(struct intake *intake, const struct toml *root)
{
    return lock_check_version(intake, root, "lock-version", NEWEST_FORMAT) &&
           lock_read_entries(intake, root, "packages", read_package);
}

bool pylock_toml_read(struct arena *arena, const struct project_source *source, struct project_file *out,
                      struct err *err)
{
    return intake_toml(arena, source, read_root, out, err);
}
