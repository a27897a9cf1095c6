/* The manifests and lockfiles that a command is given. */
#pragma once

#include "model/project_file.h"

/* As project_file_read does. In a visit it reads only that upload, and nothing that it includes. */
MUST_CHECK bool project_input_read(struct arena *, const char *path, struct project_file *out, struct err *);
