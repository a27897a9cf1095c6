/* A wheel's files, and which of them Python would run as it starts. Inspecting and stripping both go by this,
 * inside the jail. */
#pragma once

#include "archive/unpack.h"
#include "pypi/layout.h"
#include "pypi/pth.h"

#define WHEEL_TEXT_MAX MIB     /* of a .pth or .start file, and of entry_points.txt */
#define WHEEL_FOLDERS_MAX 1000 /* lines with a path, in all its .pth files */

struct wheel_file {
    struct str member;
    size_t index;
    int64_t size;
    struct place place;
    /* Never ROLE_INTERPRETER. A .pth or .start file that is too large to read is ROLE_STARTUP. */
    enum role role;
    struct str content; /* of ROLE_PTH and ROLE_START; the start of a METADATA */
};

struct wheel {
    LIST(struct wheel_file) files; /* in the archive's order */
    struct str info;               /* its own .dist-info folder */
    struct str metadata;
    str_list folders; /* that its .pth files add to sys.path, as they spell them */
};

/* Makes at least one whole pass. A defect is ERR_INVALID. */
MUST_CHECK bool wheel_survey(struct arena *, struct unpacker *, struct wheel *out, struct err *);

/* The METADATA of some other distribution that it carries. */
bool wheel_file_is_vendored_metadata(const struct wheel_file *);

static inline bool wheel_line_runs(const struct wheel_file *file, const struct pth_line *line)
{
    return line->kind == PTH_CODE || (line->kind == PTH_PATH && file->role == ROLE_START);
}
