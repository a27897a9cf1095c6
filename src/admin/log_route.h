/* The log in the layout of c2sp.org/tlog-tiles, and beside it the keys that sign it. */
#pragma once

#include "admin/admin.h"
#include "http/exchange.h"

/* For an admitted request; `path` is what follows /log/. Says whether a response was queued. */
bool log_route(struct admin *, struct exchange *, const struct admin_token *, struct str path);
