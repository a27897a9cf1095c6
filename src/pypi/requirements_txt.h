/* pip's requirements files, for the formats that include one. */
#pragma once

#include "pypi/intake.h"

#define REQUIREMENTS_DEPTH_MAX 16 /* of files that include each other */
#define REQUIREMENTS_FILES_MAX 1000

/* Reads the file at `target`, as seen from the file that the intake is at. */
MUST_CHECK bool requirements_txt_include(struct intake *, struct str target);
