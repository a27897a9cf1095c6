/* What the admin listener answers. All of it needs an admin token. */
#pragma once

#include "audit/admin_token.h"
#include "command/station.h"

/* It must outlive the server. */
struct admin {
    const struct station *station;
    struct audit *audit;
    struct body_budget bodies;
    _Atomic int slow_calls;
};

/* For `server_config.admin`. */
struct server_routes admin_routes(struct admin *, const struct station *);

/* The 403. Says whether it was queued. */
bool admin_refuse_role(struct exchange *, const struct admin_token *, const char *what);
