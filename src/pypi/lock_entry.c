#include "pypi/lock_entry.h"

#include "base/encoding.h"
#include "model/dist_file.h"
#include "model/names.h"
#include "pypi/location.h"

bool lock_check_version(struct intake *intake, const struct toml *root, const char *path, int newest)
{
    const struct toml *version = toml_get(root, path);
    if (!version)
        return err_set(intake->err, ERR_INVALID, "%s is missing, so this is not a whole lockfile", path);
    intake->line = version->line;
    int64_t major;
    return (str_to_int(str_before(version->text, '.'), &major) && major >= 1 && major <= newest) ||
           err_set(intake->err, ERR_INVALID, "format version " STR_FMT " is unknown; the newest known is %d",
                   STR_ARG(version->text), newest);
}

static bool start_entry(struct intake *intake, const struct toml *package, struct lock_entry *entry)
{
    *entry = (struct lock_entry){ .line = package->line };
    if (!intake_expect(intake, package, TOML_TABLE) || !intake_text(intake, package, "name", &entry->name))
        return false;
    if (!entry->name.len)
        return err_set(intake->err, ERR_INVALID, "a package has no name");
    return pypi_name_normalize(intake->arena, entry->name, &entry->name, intake->err) &&
           intake_text(intake, package, "version", &entry->version);
}

bool lock_read_entries(struct intake *intake, const struct toml *root, const char *path,
                       lock_entry_reader *read)
{
    const struct toml *packages;
    if (!intake_get(intake, root, path, TOML_ARRAY, &packages))
        return false;
    if (!packages)
        return intake_note(intake, "No package is locked.");
    intake->locked = true;
    for (const struct toml *package = packages->first; package; package = package->next) {
        struct lock_entry entry;
        if (!start_entry(intake, package, &entry) || !read(intake, package, &entry))
            return false;
    }
    return true;
}

static bool is_of_release(struct lock_entry *entry, struct str file_name)
{
    struct dist_file file;
    struct pep440 claimed;
    if (!dist_file_identify(file_name, entry->name, &file))
        return false;
    if (!entry->version.len)
        entry->version = file.version_text;
    if (!pep440_parse(entry->version, &claimed))
        return false;
    if (!claimed.local.len) /* "==2.1" also means 2.1+cpu */
        file.version.local = STR_NONE;
    return pep440_compare(&file.version, &claimed) == 0;
}

static bool check_file_name(struct intake *intake, struct lock_entry *entry, struct str file)
{
    struct str name = location_file_name(file);
    if (str_contains(name, "%") && !percent_decode(intake->arena, name, &name, intake->err))
        return false;
    if (!entry->stray.len && !is_of_release(entry, name))
        entry->stray = file;
    return true;
}

static bool check_file_table(struct intake *intake, struct lock_entry *entry, const struct toml *file)
{
    struct str name, url, path;
    if (!intake_expect(intake, file, TOML_TABLE) || !intake_text(intake, file, "name", &name) ||
        !intake_text(intake, file, "url", &url) || !intake_text(intake, file, "path", &path))
        return false;
    if (!url.len && !path.len)
        return err_set(intake->err, ERR_INVALID, "a file has neither a url nor a path");
    /* A file on disk may be anything, whatever it is called. */
    if (!entry->stray.len && (path.len || !location_is_web(url)))
        entry->stray = path.len ? path : url;
    if (location_is_web(url) && !intake_note_index(intake, "A locked file's URL", url))
        return false;
    return check_file_name(intake, entry, url) && (!name.len || check_file_name(intake, entry, name));
}

bool lock_entry_check_files(struct intake *intake, struct lock_entry *entry, const struct toml *package)
{
    const struct toml *sdist = toml_get(package, "sdist"), *wheels;
    if ((sdist && !check_file_table(intake, entry, sdist)) ||
        !intake_get(intake, package, "wheels", TOML_ARRAY, &wheels))
        return false;
    for (const struct toml *wheel = toml_first(wheels); wheel; wheel = wheel->next)
        if (!check_file_table(intake, entry, wheel))
            return false;
    return true;
}

bool lock_entry_add(struct intake *intake, const struct lock_entry *entry)
{
    struct pep440 version;
    intake->line = entry->line;
    if (entry->stray.len)
        return intake_note(intake,
                           "The entry for " STR_FMT " lists a file that is not the registry's for that "
                           "name and version.",
                           STR_ARG(entry->name)) &&
               lock_entry_add_from(intake, entry, FROM_URL, entry->stray);
    if (!pep440_parse(entry->version, &version))
        return err_set(intake->err, ERR_INVALID, STR_FMT " has no PEP 440 version", STR_ARG(entry->name));

    struct need need = { .name = entry->name, .exact = true };
    struct buf range = buf_start(intake->arena, 2 * PEP440_TEXT_MAX);
    buf_adds(&range, "==");
    buf_add_pep440(&range, &version);
    return buf_finish(&range, &need.range, intake->err) && intake_add(intake, need);
}

bool lock_entry_add_from(struct intake *intake, const struct lock_entry *entry, enum need_source source,
                         struct str location)
{
    intake->line = entry->line;
    if (!location.len)
        return err_set(intake->err, ERR_INVALID, "the source of " STR_FMT " has no location",
                       STR_ARG(entry->name));
    return (source == FROM_FOLDER && (str_is(location, ".") || str_is(location, "./"))) ||
           intake_add(intake, (struct need){ .source = source, .name = entry->name, .range = location });
}
