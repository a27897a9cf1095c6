/* What the rules of the name test share. Each looks in one list for the names that a name is like in one way,
 * and offers them; the likeliest offer wins. */
#pragma once

#include "policy/lookalike.h"
#include "policy/name_index.h"
#include "policy/name_set.h"

/* How far down a list a likeness still counts: the weaker it is, the better known the original must be. */
#define REACH_NONE ((size_t)0)
#define REACH_FAMOUS ((size_t)500)
#define REACH_WELL_KNOWN ((size_t)2000)
#define REACH_KNOWN ((size_t)8000)
#define REACH_ALL ((size_t)1000000)

struct comparison {
    const struct dialect *dialect;
    struct str name;
    struct spelling spelling;
    bool is_guess;
    /* The popular names of this ecosystem and of the other. They also tell which words are common. */
    const struct name_index *native, *foreign;

    /* The list that is being searched. */
    const struct name_set *names;
    const struct name_index *index;
    bool is_ranked;

    const struct likeness *rule; /* that is running */
    struct imitation best;
    uint64_t best_doubt;
};

struct likeness {
    void (*search)(struct comparison *);
    const char *how;
    unsigned
        doubt; /* a name found this way is as likely meant as one that many times further down the list */
};

/* A rank of 0 offers nothing. */
void comparison_offer(struct comparison *, size_t rank, size_t reach);
bool comparison_reaches(const struct comparison *, size_t rank, size_t reach);
struct name_group comparison_group(const struct comparison *, enum name_facet, struct str letters);
void comparison_spell(const struct comparison *, size_t rank, struct spelling *out);

/* Whether the word is used in several popular names, which is what a misspelling is not. */
bool is_common_word(const struct comparison *, struct str word);
bool has_only_common_words(const struct comparison *);
/* Whether most names that have the word begin with it, as they do with a project's name but not a plain word.
 */
bool is_project_name(const struct comparison *, struct str word);
/* The same, of a project that has no host of plug-ins named for it. */
bool is_proper_name(const struct comparison *, struct str word);

/* Whether many names begin with the word, whatever number have it further on. */
bool heads_a_family(const struct comparison *, struct str word);

/* likeness_letters.c */
void like_but_for_separators(struct comparison *);
void like_in_shape(struct comparison *);
void like_but_for_one_edit(struct comparison *);
void like_in_core_but_for_an_edit(struct comparison *);
void like_but_for_two_edits(struct comparison *);

/* likeness_words.c */
void like_but_for_order(struct comparison *);
void like_but_for_language(struct comparison *);
void like_but_for_filler(struct comparison *);
void like_a_blend(struct comparison *);

/* likeness_scopes.c */
void like_without_scope(struct comparison *);
void like_in_another_scope(struct comparison *);
void like_a_shorthand(struct comparison *);

/* likeness_hints.c: too weak to refuse a name, but good for a guess. */
void like_but_for_a_missing_word(struct comparison *);
void like_in_leading_words(struct comparison *);
void like_in_a_proper_name(struct comparison *);
