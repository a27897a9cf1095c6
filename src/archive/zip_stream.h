/* Sends a ZIP's files out of the jail one by one, so that neither side holds more than one. */
#pragma once

#include "archive/child.h"
#include "archive/confined.h"

/* Of a part's limit, this much is for the path; a longer one is cut. */
#define ZIP_STREAM_PATH_ROOM 256

/* The child's half of confined_stream_zip; its argument is the suffix. */
extern const struct child_task zip_stream_task;

MUST_CHECK bool zip_stream_read_part(struct str part, struct archive_file *out, struct err *);
