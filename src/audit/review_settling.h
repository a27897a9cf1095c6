/* The ways in which a case leaves the review queue, other than by ageing. */
#pragma once

#include "audit/audit.h"
#include "audit/review.h"

/* A person's. It records what was decided; only its orders change what the gate does. */
struct review_decision {
    const struct review_item *item;
    enum review_state state; /* approved or denied */
    review_case_list cases;
    struct str profile, range; /* either may be empty */
    struct str by, reason;
    LIST(int64_t) orders;
};

/* Logs it as a `review` entry, and settles its cases. */
MUST_CHECK bool review_decide(struct audit *, const struct review_decision *, struct err *);

/* Stores a case's new state and time, unless it has been decided or raised again since it was read. If that
 * opens its item, it is logged as news. */
MUST_CHECK bool review_revise(struct audit *, struct arena *, const struct review_case *, struct err *);

typedef LIST(int64_t) review_id_list;

MUST_CHECK bool review_list_pending(struct store *, struct arena *, int64_t now_ms, review_id_list *out,
                                    struct err *);
/* Forgets the items that no sandbox has met for REVIEW_KEPT_MS. */
MUST_CHECK bool review_forget_idle(struct store *, struct arena *, int64_t now_ms, struct err *);
