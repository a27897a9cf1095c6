#include "pypi/lock_entry.h"
#include "pypi/project_formats.h"

#define NEWEST_FORMAT 2

/* Poetry asks the index for a release by name and version, so the list of files cannot lead elsewhere. */
static bool read_package(struct intake *intake, const struct toml *package, struct lock_entry *entry)
{
    struct str type, url;
    if (!intake_text(intake, package, "source.type", &type) ||
        !intake_text(intake, package, "source.url", &url))
        return false;
    if (type.len && !str_is(type, "legacy") && !str_is_nocase(type, "pypi"))
        return lock_entry_add_from(intake, entry, str_is(type, "directory") ? FROM_FOLDER : FROM_URL, url);
    return (!url.len || intake_note_index(intake, "A package's source", url)) &&
           lock_entry_add(intake, entry);
}

static bool read_root(struct intake *intake, const struct toml *root)
{
    return lock_check_version(intake, root, "metadata.lock-version", NEWEST_FORMAT) &&
           lock_read_entries(intake, root, "package", read_package);
}

bool poetry_lock_read(struct arena *arena, const struct project_source *source, struct project_file *out,
                      struct err *err)
{
    return intake_toml(arena, source, read_root, out, err);
}
