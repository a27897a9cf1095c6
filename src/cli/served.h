/* What `serve` was started with, kept in the data folder, since other commands do not see its flags. It holds
 * no credential. */
#pragma once

#include "cli/client_proxy.h"
#include "cli/command.h"

MUST_CHECK bool served_record(struct db *, struct arena *, const struct settings *, const upstream_list *,
                              struct err *);

/* The upstreams of the last gate to serve from this folder or, if none has, those of the settings. */
MUST_CHECK bool served_upstreams(struct invocation *, struct folder *, upstream_list *out, struct err *);

/* client_proxy_prepare for that gate. */
MUST_CHECK bool served_prepare_proxy(struct invocation *, struct folder *, const struct sandbox *,
                                     struct client_setup *, struct err *);
