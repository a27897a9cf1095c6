/* The rows of npm_project_formats, each from the file of its name. */
#pragma once

#include "model/project_file.h"

bool package_json_fits(struct str text);
project_reader package_json_read;

bool package_lock_fits(struct str text);
project_reader package_lock_read;

bool pnpm_lock_fits(struct str text);
project_reader pnpm_lock_read;

bool yarn_berry_fits(struct str text);
project_reader yarn_berry_read;

bool yarn_classic_fits(struct str text);
project_reader yarn_classic_read;
