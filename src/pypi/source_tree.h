/* An sdist's files as an installer unpacks them, and the few that say how it is built. Inside the jail. */
#pragma once

#include "archive/unpack.h"

#define SOURCE_FILE_MAX (16 * MIB) /* of each of those few */

enum source_file {
    SOURCE_SETUP_PY,
    SOURCE_SETUP_CFG,
    SOURCE_PYPROJECT,
    SOURCE_HATCH_TOML,
    SOURCE_PKG_INFO,
    SOURCE_FILE_COUNT,
};

struct source_tree {
    bool drops_root; /* everything is in one folder; no path below has it */
    str_list paths;
    struct {
        struct str path; /* empty if there is no such file */
        struct str content;
    } files[SOURCE_FILE_COUNT];
};

/* Makes at least one whole pass. A defect is ERR_INVALID. */
MUST_CHECK bool source_tree_survey(struct arena *, struct unpacker *, struct source_tree *out, struct err *);
