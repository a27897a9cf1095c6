/* Hashes that are equal for names that are alike in some way. Only names that an operator chose are stored
 * under them, so they need no secret: all that a contrived collision gains is a refusal. */
#pragma once

#include "policy/spelling.h"

enum name_facet {
    FACET_LETTERS,   /* all its letters */
    FACET_SHAPE,     /* the same, with those that look or sound alike taken as one */
    FACET_WORD_SET,  /* its words, in any order */
    FACET_ABRIDGED,  /* its words, in any order, but for one */
    FACET_BARE,      /* the letters after its scope */
    FACET_SHORTHAND, /* see spelling_shorthand */
    FACET_CORE,      /* see spelling_core */
    FACET_WORD,      /* each of its words */
    FACET_FIRST_WORD,
};

/* A polynomial in this, so that the hash of an edited text follows from those of its parts. */
#define LETTERS_BASE UINT64_C(0x9e3779b97f4a7c15)

uint64_t letters_hash(struct str);
/* That of the text that `hash` stands for, and `more` after it. */
uint64_t letters_hash_on(uint64_t hash, struct str more);
uint64_t shape_hash(struct str letters);
/* Without the word at `omitted`, if there is one there. */
uint64_t word_set_hash(const struct spelling *, size_t omitted);
#define NO_WORD SIZE_MAX

/* What a hash is stored under. All its bits are well mixed. */
uint64_t name_key(enum name_facet, uint64_t hash);

/* A bit for each two neighbouring letters. An edit clears at most two and sets at most two. */
uint64_t letter_pairs(struct str);
