/* How two texts of lower-case letters and digits differ. */
#pragma once

#include "base/str.h"

/* What is left of them without the start and the end that they share. */
struct difference {
    size_t at;
    struct str ours, theirs;
};
struct difference difference_of(struct str ours, struct str theirs);

enum edit_kind {
    EDIT_SWAP,  /* of two neighbours */
    EDIT_SLIP,  /* a letter left out, doubled or put in the plural; a neighbouring key; another vowel */
    EDIT_OTHER, /* any other character put in, or in another's place */
    EDIT_MARK,  /* a letter before or after the whole, or a digit more or less: how forks are named */
};
/* Of two texts that are one edit apart. */
enum edit_kind edit_kind_of(struct str ours, struct str theirs);

/* Whether at most `edits` insertions, deletions, replacements and swaps turn one text into the other. */
bool letters_within(struct str a, struct str b, size_t edits);
/* Whether `theirs` has each of our letters, as many times. */
bool letters_among(struct str ours, struct str theirs);
