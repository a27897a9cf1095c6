#include "command/project_input.h"

#include "command/line_input.h"
#include "command/visit.h"
#include "gate/project_files.h"

const struct option_spec project_input_options[] = { { .name = "included", .value = "FILE" }, { 0 } };

bool project_input_read(struct arena *arena, const char *path, struct project_file *out, struct err *err)
{
    const struct visit *visit = visit_current();
    if (!visit)
        return project_file_read(arena, path, out, err);
    AUTO(arena_free) struct arena *scratch = arena_new(SIZE_MAX, err);
    struct enclosures enclosures = { .by_path.arena = scratch };
    for (size_t i = 0; scratch && i < visit->uploads.count; i++)
        if (!enclosures_add(&enclosures, visit->uploads.items[i].name, &visit->uploads.items[i].bytes, err))
            return false;
    struct str bytes;
    return scratch && line_input_bytes(arena, path, PROJECT_FILE_MAX, &bytes, err) &&
           project_file_parse_among(arena, line_input_name(path), bytes, &enclosures, out, err);
}
