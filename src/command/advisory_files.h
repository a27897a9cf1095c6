/* Feeds an import from what lies on disk. */
#pragma once

#include "advisory/import.h"

#define ADVISORY_FOLDER_DEPTH_MAX 32

/* A ZIP of records, or one record, whichever its first bytes say. `name` is for messages. */
MUST_CHECK bool advisory_files_read_fd(struct import *, int fd, const char *name, struct err *);
/* Such a file, or a folder: all the .json and .zip files in and below it that are not hidden. */
MUST_CHECK bool advisory_files_read(struct import *, const char *path, struct err *);
