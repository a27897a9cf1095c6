#include "model/names.h"
#include "pypi/project_formats.h"
#include "pypi/pyproject_entry.h"
#include "pypi/requirements_txt.h"

#include <stdlib.h>

struct pyproject {
    struct intake *intake;
    const struct toml *root;
    struct str own_name;
    struct map sources; /* by name, the entries that say where a requirement comes from */
    struct map groups;
};

typedef bool value_reader(struct pyproject *, const struct toml *value);

static bool normalize(struct intake *intake, struct str name, struct str *out)
{
    struct buf normal = buf_start(intake->arena, name.len);
    buf_add_pypi_name(&normal, name);
    return buf_finish(&normal, out, intake->err);
}

static bool index_members(struct pyproject *project, const char *path, struct map *map)
{
    struct intake *intake = project->intake;
    const struct toml *table;
    if (!intake_get(intake, project->root, path, TOML_TABLE, &table))
        return false;
    for (const struct toml *member = toml_first(table); member; member = member->next) {
        struct str name;
        if (!normalize(intake, member->key, &name) || !map_put(map, name, (void *)member, intake->err))
            return false;
    }
    return true;
}

static bool read_each(struct pyproject *project, const struct toml *parent, enum toml_type type,
                      value_reader *read)
{
    if (!intake_expect(project->intake, parent, type))
        return false;
    for (const struct toml *child = toml_first(parent); child; child = child->next) {
        project->intake->line = child->line;
        if (!read(project, child))
            return false;
    }
    return true;
}

static bool add(struct pyproject *project, struct need need)
{
    /* To build itself, a project would use an earlier release from the registry. */
    bool is_own = need.name.len && str_eq(need.name, project->own_name) && need.kind != NEED_BUILD;
    if (is_own && need.source != FROM_URL)
        return true;
    /* Such a marker waits for one of the project's extras, and all of those are asked for. */
    if (marker_holds_with(need.marker, &(str_list){ 0 }) == TRUTH_NO)
        need.marker = NULL;
    return intake_add(project->intake, need);
}

/* Once for each source that is set for it, and as it stands unless a source always applies. */
static bool add_from_sources(struct pyproject *project, struct need need)
{
    const struct toml *value = map_get(&project->sources, need.name);
    struct alternatives sources = { .count = 0 };
    if (value && !entry_alternatives(project->intake, value, &sources))
        return false;
    bool replaced = false;
    for (size_t i = 0; i < sources.count; i++) {
        struct need redirected = need;
        if (sources.items[i]->type == TOML_STRING) /* Poetry's bare constraint */
            continue;
        if (!entry_redirect(project->intake, sources.items[i], &redirected) || !add(project, redirected))
            return false;
        replaced |= !entry_is_conditional(sources.items[i]);
    }
    /* pip knows nothing of sources, and follows a requirement's own URL. */
    return (replaced && need.source == FROM_REGISTRY) || add(project, need);
}

static bool parse_requirement(struct intake *intake, const struct toml *item, struct need *out)
{
    return intake_expect(intake, item, TOML_STRING) && intake_requirement(intake, item->text, out);
}

static bool read_requirement(struct pyproject *project, const struct toml *item)
{
    struct need need;
    return parse_requirement(project->intake, item, &need) && add_from_sources(project, need);
}

static bool read_requirements(struct pyproject *project, const struct toml *list)
{
    return read_each(project, list, TOML_ARRAY, read_requirement);
}

static bool read_build_requirement(struct pyproject *project, const struct toml *item)
{
    struct need need;
    if (!parse_requirement(project->intake, item, &need))
        return false;
    need.kind = NEED_BUILD;
    return add_from_sources(project, need);
}

static bool read_group_requirement(struct pyproject *project, const struct toml *item)
{
    struct need need;
    if (!parse_requirement(project->intake, item, &need) || !add_from_sources(project, need))
        return false;
    return !str_eq(need.name, project->own_name) ||
           intake_note(project->intake, "A group names the project itself, which was left out; pip would "
                                        "take it from the registry if it installed only the group.");
}

/* Every group is read in its turn, so one that is included need only exist. */
static bool read_group_item(struct pyproject *project, const struct toml *item)
{
    struct intake *intake = project->intake;
    if (item->type != TOML_TABLE)
        return read_group_requirement(project, item);
    struct str group;
    if (!intake_text(intake, item, "include-group", &group) || !normalize(intake, group, &group))
        return false;
    if (!group.len || item->first->next)
        return err_set(intake->err, ERR_INVALID, "a table in a group holds include-group and nothing else");
    return map_get(&project->groups, group) ||
           err_set(intake->err, ERR_INVALID, "there is no group \"" STR_FMT "\" to include", STR_ARG(group));
}

static bool read_group(struct pyproject *project, const struct toml *list)
{
    return read_each(project, list, TOML_ARRAY, read_group_item);
}

static bool read_pdm_requirement(struct pyproject *project, const struct toml *item)
{
    struct str text = str_trim(item->text);
    bool editable = str_eat(&text, "-e ");
    struct need need;
    return intake_expect(project->intake, item, TOML_STRING) &&
           intake_pip_requirement(project->intake, str_trim(text), editable, &need) && add(project, need);
}

static bool read_pdm_group(struct pyproject *project, const struct toml *list)
{
    return read_each(project, list, TOML_ARRAY, read_pdm_requirement);
}

static bool read_poetry_dependency(struct pyproject *project, const struct toml *member)
{
    struct alternatives entries;
    if (str_is_nocase(member->key, "python"))
        return true;
    if (!entry_alternatives(project->intake, member, &entries))
        return false;
    for (size_t i = 0; i < entries.count; i++) {
        struct need need;
        if (!entry_read_poetry(project->intake, member->key, entries.items[i], &need))
            return false;
        bool only_annotates = map_get(&project->sources, need.name) == member &&
                              need.source == FROM_REGISTRY && !toml_get(entries.items[i], "version") &&
                              entries.items[i]->type == TOML_TABLE;
        if (!only_annotates && !add(project, need))
            return false;
    }
    return true;
}

static bool read_poetry_group(struct pyproject *project, const struct toml *group)
{
    return intake_expect(project->intake, group, TOML_TABLE) &&
           read_each(project, toml_get(group, "dependencies"), TOML_TABLE, read_poetry_dependency);
}

static bool read_listed_file(struct pyproject *project, const struct toml *name)
{
    return intake_expect(project->intake, name, TOML_STRING) &&
           requirements_txt_include(project->intake, name->text);
}

/* setuptools' `{ file = "requirements.txt" }`, which may also be a list. */
static bool read_listed_files(struct pyproject *project, const struct toml *table)
{
    const struct toml *files = toml_get(table, "file");
    if (!files)
        return err_set(project->intake->err, ERR_INVALID, "dynamic dependencies are a table with a file");
    return files->type == TOML_ARRAY ? read_each(project, files, TOML_ARRAY, read_listed_file)
                                     : read_listed_file(project, files);
}

static bool read_dynamic_dependencies(struct pyproject *project, const struct toml *table)
{
    return !project->intake->may_include || read_listed_files(project, table);
}

static bool note_index(struct pyproject *project, const struct toml *index)
{
    struct str url = toml_string(index->type == TOML_TABLE ? toml_get(index, "url") : index);
    return !url.len || intake_note_index(project->intake, "An index setting", url);
}

static bool note_unfollowed(struct pyproject *project, const struct toml *setting)
{
    return intake_note(project->intake,
                       "The setting \"" STR_FMT "\" bears on an install, and was not followed.",
                       STR_ARG(setting->key));
}

enum reach {
    WHOLE,
    EACH_ITEM,
    EACH_MEMBER
};

static const struct section {
    const char *path;
    enum reach reach;
    value_reader *read;
} sections[] = {
    { "build-system.requires", EACH_ITEM, read_build_requirement },
    { "project.dependencies", EACH_ITEM, read_requirement },
    { "project.optional-dependencies", EACH_MEMBER, read_requirements },
    { "dependency-groups", EACH_MEMBER, read_group },
    { "tool.setuptools.dynamic.dependencies", WHOLE, read_dynamic_dependencies },
    { "tool.setuptools.dynamic.optional-dependencies", EACH_MEMBER, read_dynamic_dependencies },
    { "tool.uv.dev-dependencies", EACH_ITEM, read_requirement },
    { "tool.uv.index", EACH_ITEM, note_index },
    { "tool.uv.index-url", WHOLE, note_index },
    { "tool.uv.extra-index-url", EACH_ITEM, note_index },
    { "tool.uv.find-links", EACH_ITEM, note_index },
    { "tool.uv.constraint-dependencies", WHOLE, note_unfollowed },
    { "tool.uv.override-dependencies", WHOLE, note_unfollowed },
    { "tool.uv.extra-build-dependencies", WHOLE, note_unfollowed },
    { "tool.uv.dependency-metadata", WHOLE, note_unfollowed },
    { "tool.uv.pip", WHOLE, note_unfollowed },
    { "tool.uv.workspace", WHOLE, note_unfollowed },
    { "tool.poetry.dependencies", EACH_MEMBER, read_poetry_dependency },
    { "tool.poetry.dev-dependencies", EACH_MEMBER, read_poetry_dependency },
    { "tool.poetry.group", EACH_MEMBER, read_poetry_group },
    { "tool.poetry.source", EACH_ITEM, note_index },
    { "tool.poetry.requires-plugins", WHOLE, note_unfollowed },
    { "tool.pdm.dev-dependencies", EACH_MEMBER, read_pdm_group },
    { "tool.pdm.source", EACH_ITEM, note_index },
    { "tool.pdm.resolution.overrides", WHOLE, note_unfollowed },
    { "tool.rye.dev-dependencies", EACH_ITEM, read_pdm_requirement },
    { "tool.hatch.envs", WHOLE, note_unfollowed },
    { "tool.pixi", WHOLE, note_unfollowed },
};

struct found_section {
    const struct section *section;
    const struct toml *value;
};

static int compare_lines(const void *left, const void *right)
{
    const struct found_section *a = left, *b = right;
    return a->value->line != b->value->line ? ORDER(a->value->line, b->value->line)
                                            : ORDER(a->section, b->section);
}

static bool read_section(struct pyproject *project, const struct section *section, const struct toml *value)
{
    project->intake->line = value->line;
    if (section->reach == WHOLE)
        return section->read(project, value);
    return read_each(project, value, section->reach == EACH_ITEM ? TOML_ARRAY : TOML_TABLE, section->read);
}

static bool read_sections(struct pyproject *project)
{
    struct found_section found[COUNT(sections)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT(sections); i++) {
        found[count].section = &sections[i];
        if (!intake_find(project->intake, project->root, sections[i].path, &found[count].value))
            return false;
        count += found[count].value != NULL;
    }
    qsort(found, count, sizeof found[0], compare_lines);
    for (size_t i = 0; i < count; i++)
        if (!read_section(project, found[i].section, found[i].value))
            return false;
    return true;
}

static bool is_dynamic(const struct pyproject *project, const char *field)
{
    for (const struct toml *item = toml_first(toml_get(project->root, "project.dynamic")); item;
         item = item->next)
        if (str_is(item->text, field))
            return true;
    return false;
}

/* Why some of the project's dependencies are unknown, or null if none is. */
static const char *find_gap(const struct pyproject *project)
{
    static const char *const fields[] = { "dependencies", "optional-dependencies" };
    const struct toml *listed = toml_get(project->root, "tool.setuptools.dynamic");
    if (toml_get(project->root, "tool.poetry.dependencies"))
        return NULL;
    if (!toml_get(project->root, "project") && !toml_get(project->root, "tool.poetry.name"))
        return "there is no [project] table, so setup.py or another file may name them";
    for (size_t i = 0; i < COUNT(fields); i++) {
        if (is_dynamic(project, fields[i]) && !toml_get(listed, fields[i]))
            return "they are dynamic, so only a build would tell them";
        if (toml_get(listed, fields[i]) && !project->intake->may_include)
            return "they are listed in another file, and only this one was given";
    }
    return NULL;
}

static bool report_gap(struct pyproject *project, size_t first)
{
    struct intake *intake = project->intake;
    const struct toml *dynamic;
    intake->line = 1;
    if (!intake_get(intake, project->root, "project.dynamic", TOML_ARRAY, &dynamic))
        return false;
    const char *gap = find_gap(project);
    bool found_some = intake->out->specs.count > first;
    if (!gap)
        return found_some || intake_note(intake, "No dependency is listed.");
    if (found_some)
        return intake_note(intake, "Some dependencies are unknown: %s.", gap);
    return err_set(intake->err, ERR_INVALID,
                   "the dependencies are unknown: %s; check a lockfile or a requirements file instead", gap);
}

static bool read_own_name(struct pyproject *project)
{
    const char *path = toml_get(project->root, "project.name") ? "project.name" : "tool.poetry.name";
    struct str name;
    return intake_text(project->intake, project->root, path, &name) &&
           normalize(project->intake, name, &project->own_name);
}

static bool read_root(struct intake *intake, const struct toml *root)
{
    struct pyproject project = {
        .intake = intake,
        .root = root,
        .sources.arena = intake->arena,
        .groups.arena = intake->arena,
    };
    size_t first = intake->out->specs.count;
    /* Beside [project]'s list, Poetry's own table adds to the requirements there, as uv's sources do. */
    if (toml_get(root, "project.dependencies") &&
        !index_members(&project, "tool.poetry.dependencies", &project.sources))
        return false;
    return index_members(&project, "tool.uv.sources", &project.sources) &&
           index_members(&project, "dependency-groups", &project.groups) && read_own_name(&project) &&
           read_sections(&project) && report_gap(&project, first);
}

bool pyproject_toml_read(struct arena *arena, const struct project_source *source, struct project_file *out,
                         struct err *err)
{
    return intake_toml(arena, source, read_root, out, err);
}
