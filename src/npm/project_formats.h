/* The manifests and lockfiles of npm, pnpm and Yarn. */
#pragma once

#include "model/project_file.h"

extern const struct project_format npm_project_formats[];
