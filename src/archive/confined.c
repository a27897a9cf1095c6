#include "archive/confined.h"

#include "archive/zip.h"
#include "base/clock.h"

#define TIMEOUT_MS (2 * MINUTE_MS)

int confined_main(int argc, char **argv)
{
    static const struct child_task *const tasks[] = { &zip_extract_task };
    return child_main(tasks, COUNT(tasks), argc, argv);
}

bool confined_extract_zip(struct arena *arena, int archive_fd, const char *glob, size_t limit,
                          struct str *out, struct err *err)
{
    struct child_call call = { &zip_extract_task, archive_fd, glob, limit, TIMEOUT_MS };
    return child_run(arena, &call, out, err);
}
