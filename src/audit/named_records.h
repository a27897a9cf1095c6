/* Finds the records that a run of entries names. It remembers those of late, in a fixed amount of memory, so
 * most are visited once and some again. */
#pragma once

#include "audit/tile_entries.h"

typedef bool record_visitor(void *context, const struct sha256 *digest, struct err *);

struct named_records;

MUST_CHECK struct named_records *named_records_new(struct arena *, record_visitor *, void *context,
                                                   struct err *);
/* An entry_visitor, whose context is the `struct named_records`. */
MUST_CHECK bool named_records_visit(void *named_records, const struct walked_entry *, struct err *);
