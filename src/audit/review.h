/* The review queue: what sandboxes were kept from, as items of one package and one rule. An item has a case
 * for each version and profile. review_filing.h adds to it, and review_settling.h takes from it.
 *
 * A log entry that is filed under an item has the member `review`, the item's id. One that calls for a
 * person's attention also has `review_event`: "opened", "reopened" or "requested". It is a sandbox's
 * `refuse`, `hold` or `request` entry, and its own package may only depend on the item's. Or it is an
 * `escalate` entry, of an item that waiting no longer helps. */
#pragma once

#include "base/buf.h"
#include "base/clock.h"
#include "store/review_rows.h"

#define REVIEW_KEPT_MS (90 * DAY_MS) /* after a sandbox last met it */
#define REVIEW_REQUEST_KIND "request"
#define REVIEW_DECISION_KIND "review"

struct review_news {
    int64_t id;
    struct str event; /* borrowed from the entry */
};

/* False for an entry that is no news. */
bool review_news_of(struct str entry, struct review_news *out);
/* "opened", or "reopened" for one that was news before. */
const char *review_opening_event(const struct review_item *);

typedef LIST(struct review_case) review_case_list;

struct review {
    struct review_item item;
    review_case_list cases; /* in the order of review_cases_select */
};

/* ERR_NOT_FOUND if there is none, or it has been forgotten. */
MUST_CHECK bool review_read(struct db *, struct arena *, int64_t id, int64_t now_ms, struct review *out,
                            struct err *);
/* The same with only its first few cases, which will do for the next two. */
MUST_CHECK bool review_read_brief(struct db *, struct arena *, int64_t id, int64_t now_ms, struct review *out,
                                  struct err *);
/* Adds the different versions and profiles of those. */
MUST_CHECK bool review_sample(struct arena *, const struct review *, str_list *versions, str_list *profiles,
                              struct err *);

/* The JSON members that sum it up. No text of a sandbox's is among them but the name and the versions. */
MUST_CHECK bool review_emit_members(struct buf *, struct arena *, const struct review *, struct err *);
/* One object with those, its cases, its sandboxes, their requests, and the decisions. */
MUST_CHECK bool review_emit(struct buf *, const char *name, struct db *, struct arena *,
                            const struct review *, struct err *);
