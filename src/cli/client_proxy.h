/* Proxy mode for one sandbox: the registries that its clients are to name, and the CA that they trust. */
#pragma once

#include "cli/client_env.h"
#include "cli/folder.h"
#include "gate/gate.h"
#include "store/sandbox_rows.h"

/* Fills in `setup->proxy`, given its `url`. With a gate, that first looks for file hosts. */
MUST_CHECK bool client_proxy_prepare(struct arena *, struct folder *, struct gate *, const upstream_list *,
                                     const struct sandbox *, struct client_setup *, struct err *);
