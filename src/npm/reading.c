#include "npm/reading.h"

#include "base/scan.h"
#include "base/text.h"
#include "model/npm_spec.h"

#include <stdarg.h>
#include <stdio.h>

#define NOTE_MAX KIB

size_t reading_line(struct reading *reading, const char *place)
{
    const char *text = reading->source->text.ptr;
    size_t offset = (size_t)(place - text);
    while (reading->counted < offset)
        reading->line += text[reading->counted++] == '\n';
    while (reading->counted > offset)
        reading->line -= text[--reading->counted] == '\n';
    return reading->line;
}

bool reading_fail(const struct reading *reading, size_t line, struct err *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    (void)vsnprintf(err->text, sizeof err->text, format, args);
    va_end(args);
    err_wrap(err, "%s:%zu", reading->source->path, line);
    return err_as(err, ERR_INVALID);
}

bool reading_note(struct reading *reading, struct err *err, const char *format, ...)
{
    char sentence[NOTE_MAX];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(sentence, sizeof sentence, format, args);
    va_end(args);
    struct str note;
    return arena_printf(reading->arena, &note, err, "%s: %s", reading->source->path, sentence) &&
           LIST_PUSH(reading->arena, &reading->out->notes, note, err);
}

static bool check_merged(const struct reading *reading, struct err *err)
{
    static const char *const markers[] = { "<<<<<<<", "|||||||", "=======", ">>>>>>>" };
    struct str rest = reading->source->text, line;
    for (size_t number = 1; str_next(&rest, '\n', &line); number++)
        if (line.len > 0 && ascii_is_one_of(*line.ptr, "<|=>") &&
            str_is_any(str_head(line, strlen(markers[0])), markers, COUNT(markers)))
            return reading_fail(reading, number, err, "a merge conflict is not resolved");
    return true;
}

bool reading_run(struct arena *arena, const struct project_source *source, reading_step *read,
                 struct project_file *out, struct err *err)
{
    AUTO(arena_free) struct arena *scratch = arena_new(READING_SCRATCH_BUDGET, err);
    if (!scratch)
        return false;
    struct reading reading = { .source = source, .out = out, .arena = arena, .scratch = scratch, .line = 1 };
    reading.positions.arena = scratch;
    if (str_trim(source->text).len == 0)
        return reading_fail(&reading, 1, err, "the file is empty");
    return check_merged(&reading, err) && read(&reading, err);
}

bool reading_json(struct reading *reading, struct str *root, struct err *err)
{
    struct str text = reading->source->text;
    if (scan_document(text, root, err))
        return scan_is_object(*root) ||
               reading_fail(reading, reading_line(reading, root->ptr), err, "expected a JSON object");
    struct str rest = str_skip(text, scan_fault_offset(text));
    size_t line = reading_line(reading, rest.ptr);
    if (err->kind == ERR_TOO_BIG)
        return err_wrap(err, "%s:%zu", reading->source->path, line);
    if (str_trim(rest).len == 0)
        return reading_fail(reading, line, err, "the file is cut short");
    return reading_fail(reading, line, err, "not valid JSON at '" STR_FMT "'",
                        STR_ARG(utf8_head(str_before(str_trim(rest), '\n'), 20)));
}

bool json_has_member(struct str text, const char *const names[], size_t count)
{
    struct str root;
    struct err ignored;
    if (!scan_is_object(str_trim(text)))
        return false;
    bool whole = scan_document(text, &root, &ignored);
    for (size_t i = 0; i < count; i++) {
        struct buf quoted = BUF_ON_STACK(64);
        buf_addf(&quoted, "\"%s\"", names[i]);
        if (whole ? scan_get(root, names[i]).len > 0 : str_contains(text, quoted.ptr))
            return true;
    }
    return false;
}

static bool identify(struct arena *arena, const struct need *need, bool locked, struct str *out,
                     struct err *err)
{
    struct buf key = buf_start(arena, PROJECT_FILE_MAX);
    buf_addf(&key, "%d %d %zu ", (int)need->source, locked, need->name.len);
    buf_add(&key, need->name);
    buf_add(&key, need->range);
    return buf_finish(&key, out, err);
}

bool reading_add(struct reading *reading, size_t line, struct need need, bool locked, struct err *err)
{
    spec_list *specs = &reading->out->specs;
    struct str key;
    if (!identify(reading->scratch, &need, locked, &key, err))
        return false;
    size_t *position = map_get(&reading->positions, key);
    if (position) {
        struct need *known = &specs->items[*position].need;
        known->kind = MIN(known->kind, need.kind);
        return true;
    }
    if (specs->count >= PROJECT_SPECS_MAX)
        return err_set(err, ERR_TOO_BIG, "%s:%zu: there are more than %d packages", reading->source->path,
                       line, PROJECT_SPECS_MAX);
    if (!(position = ARENA_NEW(reading->scratch, size_t, 1, err)))
        return false;
    *position = specs->count;
    struct spec spec = { &dialect_npm, need, locked };
    return arena_copy(reading->arena, need.name, &spec.need.name, err) &&
           arena_copy(reading->arena, need.range, &spec.need.range, err) &&
           map_put(&reading->positions, key, position, err) && LIST_PUSH(reading->arena, specs, spec, err);
}

bool reading_add_wanted(struct reading *reading, size_t line, enum need_kind kind, struct str name,
                        struct str spec, struct err *err)
{
    struct need need;
    if (!npm_need_parse(reading->scratch, name, spec, &need, err))
        return false;
    if (need.source == FROM_NOWHERE)
        return reading_fail(reading, line, err, "no client can install '" STR_FMT "' at '" STR_FMT "'",
                            STR_ARG(name), STR_ARG(spec));
    need.kind = kind;
    return reading_add(reading, line, need, false, err);
}
