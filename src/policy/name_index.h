/* Ranked names, found by what they resemble. No search takes longer for a longer list. It does not change
 * once built, so threads may share it. */
#pragma once

#include "base/buf.h"
#include "policy/name_keys.h"

#define TWO_EDITS_RANK_MAX 8000

struct name_index;

MUST_CHECK struct name_index *name_index_new(str_list names, struct err *); /* borrows the names */
void name_index_free(struct name_index *);

/* See name_image.h. The names must be those that it was made from. */
void name_index_save(const struct name_index *, struct buf *image);
MUST_CHECK struct name_index *name_index_in_image(str_list names, const char *image, struct err *);

/* The names that agree in some facet. */
struct name_group {
    uint32_t rank; /* the best of them; 0 if there is none */
    uint32_t count;
};
struct name_group name_index_get(const struct name_index *, enum name_facet, uint64_t hash);

/* The first few that a search finds. */
struct name_ranks {
    uint32_t items[32];
    size_t count;
};
/* One edit away in FACET_LETTERS or FACET_CORE. */
struct name_ranks name_index_one_edit(const struct name_index *, enum name_facet, struct str letters);
/* At most two edits away, among the first TWO_EDITS_RANK_MAX. */
struct name_ranks name_index_two_edits(const struct name_index *, struct str letters);
