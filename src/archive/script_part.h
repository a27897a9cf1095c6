/* A script as it leaves the jail, ahead of an inspection's answer. */
#pragma once

#include "archive/inspector.h"

#define SCRIPT_PART_MAX (KIB + UNPACK_PATH_MAX + SCRIPT_SIZE_MAX) /* a header, the path and the text */

MUST_CHECK bool script_part_send(const struct script *, struct err *);
/* The script borrows from the part; one that is malformed is ERR_SYSTEM. */
MUST_CHECK bool script_part_read(struct str part, struct script *out, struct err *);
