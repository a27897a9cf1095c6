/* Finds entries by what they say, where allowlist_match finds them by the packages that they fit. */
#pragma once

#include "base/map.h"
#include "policy/entry.h"

/* Start with `{ .groups.arena = arena }`. */
struct entry_index {
    struct map groups;
    char key[2 * ENTRY_LINE_MAX]; /* the usual spelling of a line may be longer than the line */
};

MUST_CHECK bool entry_index_add(struct entry_index *, const struct entry *, struct err *);
MUST_CHECK bool entry_index_add_all(struct entry_index *, entry_list, struct err *);

/* Both give entries in the order in which they were added. */

/* Those with its subject. All freezes of an ecosystem have the same. */
entry_list entry_index_same(struct entry_index *, const struct entry *);
/* Those with its name and, if it has one, its range. `allow` and `waive` count as one verb. */
entry_list entry_index_alike(struct entry_index *, const struct entry *);
