/* Names that are written almost alike. */
#include "policy/likeness.h"

#define SHAPE_MIN 5
#define EDITED_MIN 4
#define TWICE_EDITED_MIN 6

void like_but_for_separators(struct comparison *comparison)
{
    struct str letters = spelling_letters(&comparison->spelling);
    comparison_offer(comparison, comparison_group(comparison, FACET_LETTERS, letters).rank,
                     letters.len >= 5   ? REACH_ALL
                     : letters.len >= 3 ? REACH_WELL_KNOWN
                                        : REACH_NONE);
}

/* What is left of two texts without the start and the end that they share. */
struct difference {
    size_t at;
    struct str ours, theirs;
};

static struct difference difference_of(struct str ours, struct str theirs)
{
    size_t at = 0;
    while (at < ours.len && at < theirs.len && ours.ptr[at] == theirs.ptr[at])
        at++;
    while (ours.len > at && theirs.len > at && ours.ptr[ours.len - 1] == theirs.ptr[theirs.len - 1]) {
        ours.len--;
        theirs.len--;
    }
    return (struct difference){ at, str_skip(ours, at), str_skip(theirs, at) };
}

static struct str word_around(const struct spelling *name, size_t at)
{
    size_t word = 0;
    while (word + 1 < name->word_count && name->starts[word + 1] <= at)
        word++;
    return spelling_word(name, word);
}

/* Members of a series, such as "part-11" and "part-12" or "lib-a" and "lib-b", do not imitate each other. */
static bool is_series(const struct spelling *name, const struct spelling *original,
                      struct difference difference)
{
    struct str ours = word_around(name, difference.at), theirs = word_around(original, difference.at);
    return (str_is_digits(difference.ours) && str_is_digits(difference.theirs) && difference.ours.len == 1) ||
           (str_is_digits(ours) && str_is_digits(theirs)) || (ours.len == 1 && theirs.len == 1);
}

void like_in_shape(struct comparison *comparison)
{
    struct str letters = spelling_letters(&comparison->spelling);
    size_t rank = name_index_get(comparison->index, FACET_SHAPE, shape_hash(letters)).rank;
    if (!rank || letters.len < EDITED_MIN || has_only_common_words(comparison))
        return;
    struct spelling original;
    comparison_spell(comparison, rank, &original);
    if (!is_series(&comparison->spelling, &original, difference_of(letters, spelling_letters(&original))))
        comparison_offer(comparison, rank, letters.len >= SHAPE_MIN ? REACH_ALL : REACH_WELL_KNOWN);
}

/* The shorter a name, the more innocent names lie one edit from it. Few of them are a swap away. */
static enum reach one_edit_reach(const struct comparison *comparison, const struct spelling *original)
{
    const struct spelling *name = &comparison->spelling;
    struct str ours = spelling_letters(name), theirs = spelling_letters(original);
    struct difference difference = difference_of(ours, theirs);
    bool is_swap = difference.ours.len == 2,
         is_plural = str_is(difference.ours, "s") || str_is(difference.theirs, "s");
    if (is_series(name, original, difference))
        return REACH_NONE;
    if (has_only_common_words(comparison))
        return theirs.len >= 8 && is_plural ? REACH_ALL
               : theirs.len >= 10           ? REACH_KNOWN
               : theirs.len >= 7            ? REACH_WELL_KNOWN
                                            : REACH_NONE;
    if (theirs.len >= 6 || (theirs.len == 5 && is_swap))
        return REACH_ALL;
    if (theirs.len == 5)
        return ours.len < 5 ? REACH_WELL_KNOWN : REACH_KNOWN;
    return theirs.len < EDITED_MIN ? REACH_NONE : is_swap ? REACH_KNOWN : REACH_FAMOUS;
}

/* A slip in a long name is likelier than two in a short one, and seldom touches the first letter. */
static enum reach two_edits_reach(const struct comparison *comparison, const struct spelling *original)
{
    const struct spelling *name = &comparison->spelling;
    struct str ours = spelling_letters(name), theirs = spelling_letters(original);
    struct difference difference = difference_of(ours, theirs);
    struct str word = word_around(original, difference.at);
    if (is_series(name, original, difference) || ours.ptr[0] != theirs.ptr[0] || word.len < 5)
        return REACH_NONE;
    return theirs.len >= 9 ? REACH_KNOWN : theirs.len >= 7 ? REACH_WELL_KNOWN : REACH_NONE;
}

static void offer_each(struct comparison *comparison, struct name_ranks found,
                       enum reach (*reach)(const struct comparison *, const struct spelling *original))
{
    for (size_t i = 0; i < found.count; i++) {
        struct spelling original;
        comparison_spell(comparison, found.items[i], &original);
        comparison_offer(comparison, found.items[i], reach(comparison, &original));
    }
}

void like_but_for_one_edit(struct comparison *comparison)
{
    struct str letters = spelling_letters(&comparison->spelling);
    if (letters.len >= EDITED_MIN)
        offer_each(comparison, name_index_one_edit(comparison->index, letters), one_edit_reach);
}

void like_but_for_two_edits(struct comparison *comparison)
{
    struct str letters = spelling_letters(&comparison->spelling);
    if (letters.len >= TWICE_EDITED_MIN && !has_only_common_words(comparison))
        offer_each(comparison, name_index_two_edits(comparison->index, letters), two_edits_reach);
}
