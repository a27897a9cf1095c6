/* What the admin listener answers. All of it needs an admin token. */
#pragma once

#include "gate/body.h"
#include "http/server.h"

/* It must outlive the server. */
struct admin {
    struct audit *audit;
    struct body_budget bodies;
};

/* For `server_config.admin`. */
struct server_routes admin_routes(struct admin *, struct audit *);
