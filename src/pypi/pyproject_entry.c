#include "pypi/pyproject_entry.h"

#include "model/names.h"
#include "model/pep508.h"
#include "pypi/location.h"
#include "pypi/poetry_range.h"

/* An entry is searched again for each requirement that names it, so it has to be small. */
static bool add_alternative(struct intake *intake, const struct toml *entry, struct alternatives *out)
{
    size_t key_count = 0;
    for (const struct toml *member = toml_first(entry); member; member = member->next)
        if (++key_count > ENTRY_KEYS_MAX)
            return err_set(intake->err, ERR_INVALID, "a dependency has more than %d keys", ENTRY_KEYS_MAX);
    if (out->count == ENTRY_ALTERNATIVES_MAX)
        return err_set(intake->err, ERR_INVALID, "a dependency has more than %d alternatives",
                       ENTRY_ALTERNATIVES_MAX);
    out->items[out->count++] = entry;
    return true;
}

bool entry_alternatives(struct intake *intake, const struct toml *value, struct alternatives *out)
{
    intake->line = value->line;
    out->count = 0;
    if (value->type != TOML_ARRAY)
        return add_alternative(intake, value, out);
    for (const struct toml *item = value->first; item; item = item->next)
        if (!add_alternative(intake, item, out))
            return false;
    return out->count || err_set(intake->err, ERR_INVALID, "a dependency is an empty list");
}

bool entry_is_conditional(const struct toml *entry)
{
    static const char *const keys[] = { "marker", "extra", "group", "markers", "python", "platform" };
    for (size_t i = 0; i < COUNT(keys); i++)
        if (toml_get(entry, keys[i]))
            return true;
    return false;
}

static void point_at(struct need *need, enum need_source source, struct str location)
{
    need->source = source;
    need->range = location;
    need->exact = false;
}

bool entry_redirect(struct intake *intake, const struct toml *entry, struct need *need)
{
    static const char *const keys[] = { "git", "url", "file", "path" };
    for (size_t i = 0; i < COUNT(keys); i++) {
        const struct toml *location;
        if (!intake_get(intake, entry, keys[i], TOML_STRING, &location))
            return false;
        if (location) {
            point_at(need, str_is(location->key, "path") ? location_source(location->text) : FROM_URL,
                     location->text);
            return true;
        }
    }
    const struct toml *workspace = toml_get(entry, "workspace");
    if (workspace && !str_is(workspace->text, "false"))
        point_at(need, FROM_FOLDER, STR("workspace"));
    return true;
}

static bool read_range(struct intake *intake, struct str name, struct str constraint, struct need *out)
{
    struct str range, requirement;
    bool widened;
    if (!pypi_name_normalize(intake->arena, name, &name, intake->err) ||
        !poetry_range_translate(intake->arena, constraint, &range, &widened, intake->err) ||
        !arena_printf(intake->arena, &requirement, intake->err, STR_FMT STR_FMT, STR_ARG(name),
                      STR_ARG(range)) ||
        !pep508_need(intake->arena, requirement, out, intake->err))
        return false;
    return !widened || intake_note(intake,
                                   "The constraint \"" STR_FMT "\" has no exact form in PEP 440, and was "
                                   "widened to " STR_FMT ".",
                                   STR_ARG(constraint), STR_ARG(requirement));
}

static bool read_extras(struct intake *intake, const struct toml *entry, str_list *out)
{
    const struct toml *extras;
    if (!intake_get(intake, entry, "extras", TOML_ARRAY, &extras))
        return false;
    for (const struct toml *item = toml_first(extras); item; item = item->next) {
        struct str extra;
        if (!intake_expect(intake, item, TOML_STRING) ||
            !pypi_name_normalize(intake->arena, item->text, &extra, intake->err) ||
            !LIST_PUSH(intake->arena, out, extra, intake->err))
            return false;
    }
    return true;
}

/* An unknown key may name a source, or be half of a name: `zope.interface = "*"` is a table named zope. */
static bool check_keys(struct intake *intake, const struct toml *entry)
{
    static const char *const known[] = {
        "version",
        "extras",
        "markers",
        "python",
        "platform",
        "optional",
        "source",
        "git",
        "branch",
        "tag",
        "rev",
        "ref",
        "url",
        "file",
        "path",
        "subdirectory",
        "develop",
        "allow-prereleases",
        "allows-prereleases",
    };
    for (const struct toml *member = entry->first; member; member = member->next) {
        intake->line = member->line;
        if (!str_is_any(member->key, known, COUNT(known)))
            return err_set(intake->err, ERR_INVALID,
                           "\"" STR_FMT "\" is no key of a dependency; a name with a dot needs quotes",
                           STR_ARG(member->key));
    }
    return true;
}

bool entry_read_poetry(struct intake *intake, struct str name, const struct toml *entry, struct need *out)
{
    if (entry->type != TOML_TABLE)
        return intake_expect(intake, entry, TOML_STRING) && read_range(intake, name, entry->text, out);
    struct str constraint, markers;
    if (!check_keys(intake, entry) || !intake_text(intake, entry, "version", &constraint) ||
        !read_range(intake, name, constraint, out) || !read_extras(intake, entry, &out->extras) ||
        !entry_redirect(intake, entry, out) || !intake_text(intake, entry, "markers", &markers))
        return false;
    out->kind = entry_is_conditional(entry) ? NEED_CONDITIONAL : NEED_REQUIRED;
    return !markers.len || (out->marker = marker_parse(intake->arena, markers, intake->err));
}
