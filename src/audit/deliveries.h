/* Which releases the log says were delivered, and when last. */
#pragma once

#include "model/spec.h"
#include "store/store.h"

struct delivered_release {
    struct spec spec;
    struct str version;
    int64_t last_ms;
};

typedef LIST(struct delivered_release *) delivered_release_list;

/* Adds each once, in the order of first delivery: those of one sandbox or, with STR_NONE, of all. It reads
 * the log once. A sandbox that does not exist is ERR_NOT_FOUND. */
MUST_CHECK bool deliveries_read(struct arena *, struct store *, struct str sandbox,
                                delivered_release_list *out, struct err *);
