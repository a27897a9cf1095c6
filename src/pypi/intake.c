#include "pypi/intake.h"

#include "model/pep508.h"
#include "pypi/location.h"

#include <stdarg.h>
#include <stdio.h>

#define NOTE_MAX KIB

struct intake intake_start(struct arena *arena, const struct project_source *source, struct project_file *out,
                           struct err *err)
{
    return (struct intake){
        .arena = arena,
        .path = source->path,
        .line = 1,
        .may_include = source->on_disk || source->enclosures,
        .enclosures = source->enclosures,
        .out = out,
        .said = { .arena = arena },
        .err = err,
    };
}

bool intake_locate(const struct intake *intake)
{
    return err_wrap(intake->err, "%s:%d", intake->path, intake->line);
}

static bool identify(struct intake *intake, const struct need *need, struct str *out)
{
    struct buf key = buf_start(intake->arena, PROJECT_FILE_MAX);
    buf_addf(&key, "%d %d " STR_FMT "\n" STR_FMT "\n", need->kind, need->source, STR_ARG(need->name),
             STR_ARG(need->range));
    for (size_t i = 0; i < need->extras.count; i++)
        buf_addf(&key, STR_FMT ",", STR_ARG(need->extras.items[i]));
    if (need->marker)
        buf_add_marker(&key, need->marker);
    return buf_finish(&key, out, intake->err);
}

bool intake_add(struct intake *intake, struct need need)
{
    struct str key;
    if (need.source != FROM_REGISTRY && !location_redact(intake->arena, need.range, &need.range, intake->err))
        return false;
    if (!identify(intake, &need, &key))
        return false;
    if (map_get(&intake->said, key))
        return true;
    if (intake->out->specs.count >= PROJECT_SPECS_MAX)
        return err_set(intake->err, ERR_TOO_BIG, "there are more than %d packages", PROJECT_SPECS_MAX);
    /* A lockfile lists what its folders depend on. */
    if (need.source == FROM_FOLDER && !intake->locked &&
        !intake_note(intake,
                     "What the folder " STR_FMT " depends on was not read; check its own project file.",
                     STR_ARG(need.name.len ? need.name : need.range)))
        return false;
    struct spec spec = { .dialect = &dialect_pypi, .need = need, .locked = intake->locked };
    return map_put(&intake->said, key, intake, intake->err) &&
           LIST_PUSH(intake->arena, &intake->out->specs, spec, intake->err);
}

bool intake_note(struct intake *intake, const char *format, ...)
{
    char text[NOTE_MAX];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(text, sizeof text, format, args);
    va_end(args);
    if (intake->note_count > INTAKE_NOTES_MAX || map_get(&intake->said, str_from(text)))
        return true;

    struct str note;
    const char *sentence = intake->note_count++ < INTAKE_NOTES_MAX ? text : "Further notes are left out.";
    return arena_printf(intake->arena, &note, intake->err, "%s:%d: %s", intake->path, intake->line,
                        sentence) &&
           map_put(&intake->said, str_skip(note, note.len - strlen(sentence)), intake, intake->err) &&
           LIST_PUSH(intake->arena, &intake->out->notes, note, intake->err);
}

bool intake_note_index(struct intake *intake, const char *setting, struct str location)
{
    struct str origin;
    return location_origin(intake->arena, location, &origin, intake->err) &&
           intake_note(intake,
                       "%s leads to " STR_FMT ", and unless that is the gate, packages from there go "
                       "around it.",
                       setting, STR_ARG(origin));
}

bool intake_requirement(struct intake *intake, struct str text, struct need *out)
{
    if (!pep508_need(intake->arena, str_trim(text), out, intake->err))
        return str_contains(text, "${") &&
               err_set(intake->err, ERR_INVALID, "variables are not expanded; write the value in its place");
    if (out->source == FROM_URL)
        out->source = location_source(out->range);
    return true;
}

/* In a URL, a ";" with no space beside it is part of the URL. */
static size_t marker_offset(struct str text)
{
    bool is_url = location_has_scheme(text);
    size_t at = 0;
    while (at < text.len && !str_starts(str_skip(text, at), is_url ? "; " : ";") &&
           !str_starts(str_skip(text, at), " ;"))
        at++;
    return at;
}

/* The name in a URL's "#egg=NAME", or a wheel's. */
static struct str name_in(struct str location)
{
    struct str fragment = str_skip(location, str_before(location, '#').len + 1);
    for (struct str field; str_next(&fragment, '&', &field);)
        if (str_eat(&field, "egg="))
            return str_before(str_before(field, '['), '=');
    struct str file_name = str_after_last(location_file_name(location), '\\');
    return str_ends(file_name, ".whl") ? str_before(file_name, '-') : STR_NONE;
}

bool intake_pip_requirement(struct intake *intake, struct str text, bool editable, struct need *out)
{
    struct str location = str_trim(str_head(text, marker_offset(text))), extras;
    struct str marker = str_trim(str_skip(text, marker_offset(text)));
    if (str_ends(location, "]"))
        str_cut_last(location, '[', &location, &extras);
    if (!location_is_one(location) && (!editable || str_contains(location, "@")))
        return intake_requirement(intake, text, out);

    struct need need = { .source = location_source(location), .name = name_in(location), .range = location };
    if (str_eat(&marker, ";")) {
        need.kind = NEED_CONDITIONAL;
        need.marker = marker_parse(intake->arena, marker, intake->err);
        if (!need.marker)
            return false;
    }
    *out = need;
    return true;
}

bool intake_check_merged(struct intake *intake, struct str text)
{
    struct str line;
    for (int number = 1; str_next(&text, '\n', &line); number++) {
        if (str_starts(line, "<<<<<<<") || str_starts(line, ">>>>>>>") || str_is(line, "=======")) {
            intake->line = number;
            return err_set(intake->err, ERR_INVALID, "a merge conflict is not resolved");
        }
    }
    return true;
}

bool intake_toml(struct arena *arena, const struct project_source *source,
                 bool (*read)(struct intake *, const struct toml *root), struct project_file *out,
                 struct err *err)
{
    struct intake intake = intake_start(arena, source, out, err);
    const struct toml *root = toml_parse(arena, source->path, source->text, err);
    /* A conflict is the better explanation of bad syntax. In good syntax, a marker is part of a string. */
    if (!root && intake_check_merged(&intake, source->text))
        return false;
    return (root && read(&intake, root)) || intake_locate(&intake);
}

bool intake_expect(struct intake *intake, const struct toml *value, enum toml_type type)
{
    static const char *const names[] = {
        [TOML_TABLE] = "a table",         [TOML_ARRAY] = "a list",    [TOML_STRING] = "a string",
        [TOML_BOOLEAN] = "true or false", [TOML_NUMBER] = "a number", [TOML_TIME] = "a time",
    };
    if (!value)
        return true;
    intake->line = value->line;
    struct str subject = value->key.len ? value->key : STR("each item");
    return value->type == type || err_set(intake->err, ERR_INVALID, STR_FMT " must be %s, not %s",
                                          STR_ARG(subject), names[type], names[value->type]);
}

bool intake_find(struct intake *intake, const struct toml *table, const char *path, const struct toml **out)
{
    const struct toml *value = table;
    for (struct str rest = str_from(path), key; str_next(&rest, '.', &key); value = toml_member(value, key))
        if (value && value->type != TOML_TABLE)
            return intake_expect(intake, value, TOML_TABLE);
    *out = value;
    return true;
}

bool intake_get(struct intake *intake, const struct toml *table, const char *path, enum toml_type type,
                const struct toml **out)
{
    return intake_find(intake, table, path, out) && intake_expect(intake, *out, type);
}

bool intake_text(struct intake *intake, const struct toml *table, const char *path, struct str *out)
{
    const struct toml *value;
    if (!intake_get(intake, table, path, TOML_STRING, &value))
        return false;
    *out = toml_string(value);
    return true;
}
