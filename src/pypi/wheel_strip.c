/* The task that copies a wheel without its start-up code. */
#include "pypi/distribution.h"
#include "pypi/record.h"
#include "pypi/survey.h"
#include "pypi/wheel.h"

struct stripping {
    struct wheel wheel;
    struct map revisions; /* by member */
};

/* A .pth file keeps its paths, and the comments around them. Every line of a .start file runs. */
static bool revise_lines(struct arena *arena, const struct wheel_file *file, struct revision *out,
                         struct err *err)
{
    struct buf kept = buf_start(arena, file->content.len);
    bool has_code = false, has_path = false;
    struct pth_line line;
    for (struct pth_lines lines = pth_lines_of(file->content); pth_next(&lines, &line);) {
        bool runs = wheel_line_runs(file, &line);
        has_code |= runs;
        has_path |= !runs && line.kind == PTH_PATH;
        buf_add(&kept, runs ? STR_NONE : line.whole);
    }
    out->action = !has_code ? REVISION_KEEP : has_path ? REVISION_REPLACE : REVISION_DROP;
    return buf_finish(&kept, &out->content, err);
}

static bool plan_file(struct arena *arena, struct stripping *stripping, const struct wheel_file *file,
                      struct err *err)
{
    if (file->role == ROLE_NONE)
        return true;
    struct revision *revision = ARENA_NEW(arena, struct revision, 1, err);
    if (!revision)
        return false;
    revision->action = REVISION_DROP;
    if (file->role != ROLE_STARTUP && !revise_lines(arena, file, revision, err))
        return false;
    return revision->action == REVISION_KEEP || map_put(&stripping->revisions, file->member, revision, err);
}

static bool drop_signatures(struct arena *arena, struct stripping *stripping, struct err *err)
{
    static const char *const names[] = { "RECORD.jws", "RECORD.p7s" };
    static struct revision drop = { .action = REVISION_DROP };
    for (size_t i = 0; i < COUNT(names); i++) {
        struct str path;
        if (!arena_printf(arena, &path, err, STR_FMT "/%s", STR_ARG(stripping->wheel.info), names[i]) ||
            !map_put(&stripping->revisions, path, &drop, err))
            return false;
    }
    return true;
}

static bool plan(struct arena *arena, struct stripping *stripping, struct err *err)
{
    for (size_t i = 0; i < stripping->wheel.files.count; i++)
        if (!plan_file(arena, stripping, &stripping->wheel.files.items[i], err))
            return false;
    return !stripping->revisions.count || drop_signatures(arena, stripping, err);
}

static bool is_record(const struct wheel *wheel, struct str path)
{
    return str_eat_suffix(&path, "/RECORD") && str_eq(path, wheel->info);
}

static bool revise(void *context, struct arena *arena, struct unpacker *unpacker, const struct member *member,
                   struct revision *revision, struct err *err)
{
    const struct stripping *stripping = context;
    const struct revision *planned = map_get(&stripping->revisions, member->path);
    if (member->kind == MEMBER_FOLDER)
        return true;
    if (planned)
        *revision = *planned;
    if (!stripping->revisions.count || !is_record(&stripping->wheel, member->path))
        return true;
    struct str text;
    revision->action = REVISION_REPLACE;
    return survey_read_whole(unpacker, arena, member, RECORD_MAX, &text, err) &&
           record_mend(arena, text, &stripping->revisions, &revision->content, err);
}

static bool strip_wheel(struct arena *arena, const struct child_input *input, struct str *answer,
                        struct err *err)
{
    AUTO(unpack_close) struct unpacker *unpacker = unpack_open(arena, input, PACKING_WHEEL, err);
    struct stripping stripping = { .revisions = { .arena = arena } };
    *answer = STR("");
    return unpacker && wheel_survey(arena, unpacker, &stripping.wheel, err) && plan(arena, &stripping, err) &&
           repack(unpacker, (struct reviser){ revise, &stripping }, err);
}

const struct child_task pypi_strip_task = { .name = "pypi-strip", .run = strip_wheel };
