/* The manifests and lockfiles of pip, uv, Poetry and PDM. URLs in their specs and notes are without
 * credentials. A spec that is only a path or a URL may have an empty name. */
#pragma once

#include "model/project_file.h"

/* The last takes nearly any list of words for its own, so try other ecosystems' formats before these. */
extern const struct project_format pypi_project_formats[];

project_reader requirements_txt_read, pyproject_toml_read, uv_lock_read, poetry_lock_read, pylock_toml_read;
