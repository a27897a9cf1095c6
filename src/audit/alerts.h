/* `alert` entries: a record of malware covers a release that sandboxes have received. The entries themselves
 * are the memory of who was alerted, since each covers all who had the release by then. */
#pragma once

#include "audit/audit.h"
#include "audit/release_key.h"
#include "base/map.h"

struct alert {
    int64_t index;
    struct str advisory, package;
    int64_t count; /* of sandboxes */
};

typedef LIST(struct alert) alert_list;

/* The index from which on alerts are yet to come. */
MUST_CHECK bool alerts_bookmark(struct store *, int64_t *from, struct err *);
/* Adds those with an index of `from` or more, oldest first. */
MUST_CHECK bool alerts_since(struct store *, struct arena *, int64_t from, alert_list *out, struct err *);

/* What has been read of them. Start with `{ .latest.arena = arena }`. */
struct alert_memory {
    struct map latest; /* by advisory and package */
    int64_t unread;    /* the index from which on there may be more */
};

/* Logs one for the sandboxes that no earlier one covers, if there are any. */
MUST_CHECK bool alerts_raise(struct audit *, struct alert_memory *, struct str advisory,
                             const struct indexed_release *, struct err *);
