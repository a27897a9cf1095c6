#include "command/project_input.h"

#include "command/line_input.h"
#include "command/visit.h"
#include "gate/project_files.h"

bool project_input_read(struct arena *arena, const char *path, struct project_file *out, struct err *err)
{
    struct str bytes;
    if (!visit_current())
        return project_file_read(arena, path, out, err);
    return line_input_bytes(arena, path, PROJECT_FILE_MAX, &bytes, err) &&
           project_file_parse(arena, line_input_name(path), bytes, out, err);
}
