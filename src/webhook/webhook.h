/* A receiver of events, as the settings have it. */
#pragma once

#include "upstream/outbound_proxy.h"
#include "webhook/event.h"
#include "webhook/signature.h"

/* Every text here ends in a NUL. */
struct webhook {
    struct str name; /* by which the store knows how far it has come */
    struct url url;  /* all but its origin may be a secret */
    event_set events;
    const char *ca_file; /* or null */
    struct outbound_proxy proxy;
    struct signing_keys keys;
};

typedef LIST(struct webhook) webhook_list;
