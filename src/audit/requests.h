/* The packages that sandboxes asked for, as the log has them: each delivery, and each refusal by policy. */
#pragma once

#include "model/spec.h"
#include "store/store.h"

/* All requests for one file, or one listing, that had the same outcome. */
struct request_group {
    struct spec spec;
    struct str purl, file_name;
    struct str rule;     /* empty for deliveries */
    LIST(int64_t) times; /* oldest first */
};

typedef LIST(struct request_group *) request_groups;

/* In the order of their first requests, from one sandbox or, with STR_NONE, from all. It reads the log once.
 */
MUST_CHECK bool requests_read(struct arena *, struct store *, struct str sandbox, int64_t since_ms,
                              request_groups *out, struct err *);
