/* The manifests and lockfiles that a command is given. */
#pragma once

#include "command/command.h"
#include "model/project_file.h"

/* --included, which only the API needs: it carries a file that another includes. */
extern const struct option_spec project_input_options[];

/* As project_file_read does. In a visit it reads that upload, which can include only other uploads. */
MUST_CHECK bool project_input_read(struct arena *, const char *path, struct project_file *out, struct err *);
