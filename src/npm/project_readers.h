/* The rows of npm_project_formats, each from the file of its name. */
#pragma once

#include "model/project_file.h"

bool package_json_fits(struct str text);
project_reader package_json_read;
