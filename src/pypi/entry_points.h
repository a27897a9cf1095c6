/* The commands that an installer makes from a wheel's entry_points.txt. */
#pragma once

#include "base/arena.h"

/* ERR_INVALID for a command that would land outside the scripts folder, or in the place of the interpreter or
 * of a file that it reads as it starts. Installers differ over which of those they refuse. */
MUST_CHECK bool entry_points_check(struct arena *, struct str text, struct err *);
