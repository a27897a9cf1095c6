/* Takes from a process all that reading an archive does not need. */
#pragma once

#include "base/err.h"

#define JAIL_INPUT_FD 0
#define JAIL_OUTPUT_FD 1
#define JAIL_CPU_SECONDS 60
#define JAIL_MEMORY (1024 * MIB)

/* Closes all descriptors but those two. */
void jail_close_descriptors(void);

/* Afterwards the process can pread its input, write its output, allocate memory and _exit; any other system
 * call kills it. It dies with the thread that started it. The process must have a single thread. */
MUST_CHECK bool jail_enter(struct err *);
