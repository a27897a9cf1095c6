/* What runs when a wheel or an sdist is installed, and wheels without it. */
#pragma once

#include "archive/child.h"
#include "model/ecosystem.h"

/* Both inspections leave their file's own headers (metadata_essentials) in `own_needs`, for pypi_inspect to
 * hold against the listing. */
extern const struct child_task pypi_inspect_wheel_task, pypi_inspect_sdist_task, pypi_strip_task;

MUST_CHECK bool pypi_inspect(struct arena *, const struct specimen *, struct script_reader,
                             struct inspection *out, struct err *);

/* Writes a copy of a wheel without its start-up code. The copy depends on the wheel's bytes alone. A wheel
 * with a defect is ERR_INVALID, and a copy of over `limit` bytes is ERR_TOO_BIG. */
MUST_CHECK bool pypi_strip(int fd, int out_fd, int64_t limit, struct err *);
