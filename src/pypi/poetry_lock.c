#include "pypi/lock_entry.h"
#include "pypi/project_formats.h"

#define NEWEST_FORMAT 2

/* Poetry lists these with a release's other files, but never installs one. */
static bool is_uninstallable(struct str file_name)
{
    static const char *const extensions[] = { "egg", "exe", "msi", "rpm", "deb", "dmg" };
    return str_is_any(str_after_last(file_name, '.'), extensions, COUNT(extensions));
}

static bool check_files(struct intake *intake, struct lock_entry *entry, const struct toml *files)
{
    if (!intake_expect(intake, files, TOML_ARRAY))
        return false;
    for (const struct toml *file = toml_first(files); file; file = file->next) {
        struct str name;
        if (!intake_text(intake, file, "file", &name) ||
            (!is_uninstallable(name) && !lock_entry_check_file(intake, entry, name)))
            return false;
    }
    return true;
}

static bool read_package(struct intake *intake, const struct toml *package, struct lock_entry *entry)
{
    struct str type, url;
    if (!intake_text(intake, package, "source.type", &type) ||
        !intake_text(intake, package, "source.url", &url))
        return false;
    if (type.len && !str_is(type, "legacy") && !str_is_nocase(type, "pypi"))
        return lock_entry_add_from(intake, entry, str_is(type, "directory") ? FROM_FOLDER : FROM_URL, url);
    if (url.len && !intake_note_index(intake, "A package's source", url))
        return false;
    return check_files(intake, entry, toml_get(package, "files")) && lock_entry_add(intake, entry);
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
