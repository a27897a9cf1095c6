/* The console's files, at / and /NAME. They hold no data, so they need no credential. */
#pragma once

#include "base/embedded.h"
#include "http/exchange.h"

/* Null if the console has nothing at that path. */
const struct embedded_file *console_file_at(struct str path);
/* Says whether a response was queued. */
bool console_route(struct exchange *, const struct embedded_file *);
