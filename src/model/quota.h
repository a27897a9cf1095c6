/* What one sandbox may use of a gate. */
#pragma once

#include "base/buf.h"

enum quota {
    QUOTA_REQUESTS,
    QUOTA_DOWNLOADS,
    QUOTA_BYTES,
    QUOTA_FETCHED_BYTES,
    QUOTA_RATE_COUNT, /* those above are for each window of time */
    QUOTA_CONNECTIONS = QUOTA_RATE_COUNT,
    QUOTA_UNKNOWN_NAMES,
    QUOTA_COUNT,
};

struct quotas {
    int64_t limits[QUOTA_COUNT];
};

const char *quota_name(enum quota); /* "fetched_bytes", whose setting is max_sandbox_fetched_bytes */
bool quota_is_size(enum quota);

/* A sandbox's own limits are a JSON object, or empty text if it has none. This applies one NAME=LIMIT to
 * them; NAME=default takes one off. */
MUST_CHECK bool quotas_amend(struct arena *, struct str assignment, struct str *own, struct err *);
struct quotas quotas_in_force(struct quotas defaults, struct str own);
