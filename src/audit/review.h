/* The review queue, as a reader of the log meets it. An entry that is filed under an item has the member
 * `review`, the item's id. One that calls for a person's attention also has `review_event`: "opened",
 * "reopened" or "requested". It is a sandbox's `refuse`, `hold`, `deliver` or `request` entry, and its own
 * package may only depend on the item's. */
#pragma once

#include "base/str.h"

struct review_news {
    int64_t id;
    struct str event; /* borrowed from the entry */
};

/* False for an entry that is no news. */
bool review_news_of(struct str entry, struct review_news *out);
