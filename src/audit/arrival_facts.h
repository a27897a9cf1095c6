/* What one entry puts into the index of first deliveries, if it is the first of its kind. Stored indexes are
 * held to this, so a change to it needs a migration that empties them. */
#pragma once

#include "store/arrival_rows.h"
#include "store/log_rows.h"

#define MENTIONS_MEMORY_MAX (256 * MIB)

/* It borrows from the entry. */
struct arrival_facts {
    struct str entry;
    struct arrival_row arrival;
    struct arrival_row debut;      /* a file has a new one whenever it is delivered with other records */
    struct str record, inspection; /* digests; may be empty */
};

/* False for an entry that is no delivery. */
bool arrival_facts_of(const struct log_row *, struct arrival_facts *out);

typedef LIST(struct mention_row) mention_list;

/* Reads the file's records. ERR_MISMATCH if one is missing or altered. */
MUST_CHECK bool arrival_mentions(struct db *, struct arena *, const struct arrival_facts *, mention_list *out,
                                 struct err *);
