#include "archive/confined.h"

#include "archive/gather.h"
#include "archive/zip.h"
#include "base/clock.h"

#define TIMEOUT_MS (2 * MINUTE_MS)

int confined_main(int argc, char **argv)
{
    static const struct child_task *const tasks[] = { &zip_extract_task, &gather_task };
    return child_main(tasks, COUNT(tasks), argc, argv);
}

bool confined_extract_zip(struct arena *arena, int archive_fd, const char *glob, size_t limit,
                          struct str *out, struct err *err)
{
    struct child_call call = { &zip_extract_task, archive_fd, glob, limit, TIMEOUT_MS };
    return child_run(arena, &call, out, err);
}

bool confined_gather(struct arena *arena, int archive_fd, const char *globs, size_t limit,
                     archive_file_list *out, struct err *err)
{
    struct child_call call = { &gather_task, archive_fd, globs, limit, TIMEOUT_MS };
    struct str answer;
    return child_run(arena, &call, &answer, err) && gather_read_answer(arena, answer, out, err);
}
