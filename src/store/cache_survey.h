/* Looks at every entry of the cache, for `cache stats` and `cache verify`. */
#pragma once

#include "store/documents.h"

struct cache_stats {
    struct cache_tally files, documents[DOCUMENT_KIND_COUNT], total;
};

MUST_CHECK bool cache_count(struct cache *, struct arena *, struct cache_stats *out, struct err *);

/* Hashes each entry and removes those that are damaged; they are fetched again when next asked for. */
MUST_CHECK bool cache_verify(struct cache *, struct arena *, size_t *checked, cache_entry_list *damaged,
                             struct err *);
