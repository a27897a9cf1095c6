#pragma once

#include "archive/child.h"

#define ZIP_ENTRIES_MAX 1000000

/* The child's half of confined_extract_zip; its argument is the glob. */
extern const struct child_task zip_extract_task;
