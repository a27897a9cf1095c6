/* The options --since and --until. */
#pragma once

#include "command/command.h"

/* Both ends belong to it. */
struct period {
    int64_t since_ms, until_ms;
};

/* An end that was not given is open, and a date given to --until includes that day. */
MUST_CHECK bool period_read(const struct invocation *, struct period *out, struct err *);
