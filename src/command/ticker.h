/* Shows on standard error that long work goes on: in one line that is redrawn on a terminal, and in a line
 * every few seconds elsewhere. Short work shows nothing. */
#pragma once

#include "gate/gate.h"

struct ticker {
    const char *noun, *verb; /* "package", "read" */
    int64_t next_ms;
    bool is_drawn;
};

struct ticker ticker_start(const char *noun, const char *verb);
struct progress ticker_progress(struct ticker *);
/* Clears its line. */
void ticker_end_p(struct ticker *);
