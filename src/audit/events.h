/* The log entries that belong to no sandbox: changes to what the gate will allow. Any `by` may be empty. */
#pragma once

#include "audit/audit.h"

/* Keeps a profile's text and logs its digest, unless that is what was last logged for its name. */
MUST_CHECK bool audit_policy(struct audit *, struct str profile, struct str text, struct err *);

/* Opens a baseline of this length in place of any open one; a length of 0 only ends it. */
MUST_CHECK bool audit_baseline(struct audit *, int64_t length_ms, struct str by, int64_t *until_ms,
                               struct err *);

/* Keeps the text of a list of popular names that is about to be used, and logs its digest. */
MUST_CHECK bool audit_names(struct audit *, const char *ecosystem, struct str text, size_t count,
                            struct str by, struct err *);

/* Keeps the text of all that is imported into the trust root from now on, and logs its digest. */
MUST_CHECK bool audit_trust(struct audit *, const char *change, struct str text, size_t count, struct str by,
                            struct err *);

/* What an import or a refresh did to the mirror of advisories. */
struct advisories_event {
    struct str source; /* without credentials */
    int64_t added, updated, withdrawn, unusable;
    struct str by;
};

MUST_CHECK bool audit_advisories(struct audit *, const struct advisories_event *, struct err *);

enum order_event_kind {
    ORDER_DENY,
    ORDER_FREEZE,
    ORDER_GRANT,
    ORDER_LIFT,
};

/* The giving or lifting of an order; see policy/orders.h. */
struct order_event {
    enum order_event_kind kind;
    struct str line;
    struct str package, profile, by, reason; /* any may be empty */
    /* The index of the entry that gave it: set by the caller for a lift, else by audit_orders. */
    int64_t order;
};

/* Logs and stores all of them, or none. */
MUST_CHECK bool audit_orders(struct audit *, struct order_event events[], size_t count, struct err *);
/* False for a kind of entry that is about no order. */
bool order_event_kind_named(struct str name, enum order_event_kind *out);

/* Commits a change that adds no entry, to learn whether the log could take one. */
MUST_CHECK bool audit_check_writable(struct audit *, struct err *);
