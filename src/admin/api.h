/* /api/v1/: finds a request's operation, runs its command, and answers with what that printed. */
#pragma once

#include "admin/admin.h"
#include "audit/admin_token.h"
#include "http/exchange.h"

#define API_SLOW_CALLS_MAX 4

/* Before a body is read: sends it to disk, if it is a file that the token may give to that route. */
void api_expect_body(struct admin *, struct exchange *, const struct admin_token *, struct str path);

/* For a request that `token` was admitted with; `path` is what follows API_ROOT. Says whether a response was
 * queued. */
bool api_route(struct admin *, struct exchange *, const struct admin_token *, struct str path);
