/* Names that are written almost alike. */
#include "policy/edits.h"
#include "policy/likeness.h"

#define SHORT_NAME_MAX 4 /* letters */
#define EDITED_MIN 4
#define TWICE_EDITED_MIN 6
#define CORE_EDITED_MIN 6
#define REAL_WORDS_MIN 7
#define LONG_NAME_MIN 12
#define CODE_MAX 3

void like_but_for_separators(struct comparison *comparison)
{
    struct str letters = spelling_letters(&comparison->spelling);
    size_t rank = comparison_group(comparison, FACET_LETTERS, letters).rank;
    if (!rank || letters.len < SHORT_NAME_MAX - 1)
        return;
    /* Many projects have moved from "acme-ui" to "@acme/ui", and left the old name behind. */
    bool has_moved =
        str_starts(name_set_at(comparison->names, rank), "@") && !comparison->spelling.scope_words;
    comparison_offer(comparison, rank,
                     has_moved || letters.len <= SHORT_NAME_MAX ? REACH_WELL_KNOWN : REACH_ALL);
}

static struct str word_around(const struct spelling *name, size_t at)
{
    size_t word = 0;
    while (word + 1 < name->word_count && name->starts[word + 1] <= at)
        word++;
    return spelling_word(name, word);
}

/* Members of a series do not imitate each other: "part-11" and "part-12", "lib-a" and "lib-b", "acme-sdk-dns"
 * and "acme-sdk-kms". */
static bool is_series(const struct comparison *comparison, const struct spelling *original)
{
    const struct spelling *name = &comparison->spelling;
    struct difference difference = difference_of(spelling_letters(name), spelling_letters(original));
    struct str ours = word_around(name, difference.at), theirs = word_around(original, difference.at);
    bool follows_digit = difference.at > 0 && ascii_is_digit(name->letters[difference.at - 1]);
    if (str_is_digits(difference.ours) && str_is_digits(difference.theirs) &&
        (follows_digit || !comparison->is_ranked))
        return true;
    if (name->word_count != original->word_count || difference.ours.len > ours.len)
        return false;
    return (str_is_digits(ours) && str_is_digits(theirs)) ||
           (ours.len == theirs.len && difference.ours.len == 1 &&
            ours.len <= (name->word_count > 2 ? CODE_MAX : 1));
}

static size_t shape_reach(const struct comparison *comparison, const struct spelling *original)
{
    if (has_only_common_words(comparison))
        return REACH_NONE;
    size_t len = spelling_letters(original).len;
    if (len > SHORT_NAME_MAX)
        return REACH_ALL;
    return spelling_letters(&comparison->spelling).len == len ? REACH_WELL_KNOWN : REACH_NONE;
}

/* A name of real words is seldom a typing mistake, unless it mistakes their number or one's ending. */
static size_t real_words_reach(struct str ours, struct str theirs)
{
    struct difference difference = difference_of(ours, theirs);
    if (theirs.len < REAL_WORDS_MIN)
        return REACH_NONE;
    if (ours.len == theirs.len)
        return REACH_FAMOUS;
    if (theirs.len >= LONG_NAME_MIN && difference.at == MIN(ours.len, theirs.len))
        return 2 * REACH_KNOWN;
    return str_is(difference.ours, "s") || str_is(difference.theirs, "s") ? REACH_KNOWN : REACH_FAMOUS;
}

/* The shorter a name, the more innocent names lie one edit from it. */
static size_t one_edit_reach(const struct comparison *comparison, const struct spelling *original)
{
    static const size_t reaches[][6] = {
        /* by the original's letters: 4, 5, 6, 7, 8, and more */
        [EDIT_SWAP] = { 8000, REACH_ALL, REACH_ALL, REACH_ALL, REACH_ALL, REACH_ALL },
        [EDIT_SLIP] = { 1000, 4000, 10000, 20000, 25000, REACH_ALL },
        [EDIT_OTHER] = { REACH_NONE, 1500, 8000, 8000, 12000, 20000 },
        [EDIT_MARK] = { REACH_NONE, 500, 1500, 2000, 3000, 8000 },
    };
    struct str ours = spelling_letters(&comparison->spelling), theirs = spelling_letters(original);
    if (theirs.len < EDITED_MIN || (theirs.len <= SHORT_NAME_MAX && ours.ptr[0] != theirs.ptr[0]))
        return REACH_NONE;
    size_t reach = reaches[edit_kind_of(ours, theirs)][MIN(theirs.len - EDITED_MIN, COUNT(reaches[0]) - 1)];
    if (has_only_common_words(comparison))
        reach = MIN(reach, real_words_reach(ours, theirs));
    /* Other separators too make it a second difference. */
    return comparison->spelling.word_count == original->word_count ? reach : reach / 3;
}

/* "beautifulsop" for "beautifulsoup4". */
static size_t core_edit_reach(const struct comparison *comparison, const struct spelling *original)
{
    enum edit_kind kind = edit_kind_of(spelling_core(&comparison->spelling), spelling_core(original));
    return kind == EDIT_SWAP ? REACH_KNOWN : kind == EDIT_SLIP ? REACH_WELL_KNOWN : REACH_NONE;
}

/* Two edits can make another word. They count if they only drop and shuffle letters, or in a long name, or in
 * one of the few that most squats aim at. */
static size_t two_edits_reach(const struct comparison *comparison, const struct spelling *original)
{
    static const size_t reaches[] = {
        [5] = 30, [6] = 60, [7] = 100, [8] = 500, [9] = 600, [10] = REACH_WELL_KNOWN
    };
    struct str ours = spelling_letters(&comparison->spelling), theirs = spelling_letters(original);
    struct str word = word_around(original, difference_of(ours, theirs).at);
    if (ours.ptr[0] != theirs.ptr[0] || word.len <= SHORT_NAME_MAX ||
        comparison->spelling.word_count > original->word_count)
        return REACH_NONE;
    if (theirs.len >= REAL_WORDS_MIN && letters_among(ours, theirs))
        return theirs.len >= LONG_NAME_MIN ? REACH_KNOWN : REACH_KNOWN / 2;
    return reaches[MIN(theirs.len, COUNT(reaches) - 1)];
}

static void offer_each(struct comparison *comparison, struct name_ranks found,
                       size_t (*reach)(const struct comparison *, const struct spelling *original))
{
    for (size_t i = 0; i < found.count; i++) {
        struct spelling original;
        comparison_spell(comparison, found.items[i], &original);
        if (!str_eq(spelling_letters(&original), spelling_letters(&comparison->spelling)) &&
            !is_series(comparison, &original))
            comparison_offer(comparison, found.items[i], reach(comparison, &original));
    }
}

void like_in_shape(struct comparison *comparison)
{
    struct str letters = spelling_letters(&comparison->spelling);
    uint32_t rank = name_index_get(comparison->index, FACET_SHAPE, shape_hash(letters)).rank;
    if (rank && letters.len >= EDITED_MIN)
        offer_each(comparison, (struct name_ranks){ { rank }, 1 }, shape_reach);
}

void like_but_for_one_edit(struct comparison *comparison)
{
    struct str letters = spelling_letters(&comparison->spelling);
    if (letters.len >= EDITED_MIN)
        offer_each(comparison, name_index_one_edit(comparison->index, FACET_LETTERS, letters),
                   one_edit_reach);
}

void like_in_core_but_for_an_edit(struct comparison *comparison)
{
    struct str core = spelling_core(&comparison->spelling);
    if (core.len >= CORE_EDITED_MIN && !has_only_common_words(comparison))
        offer_each(comparison, name_index_one_edit(comparison->index, FACET_CORE, core), core_edit_reach);
}

void like_but_for_two_edits(struct comparison *comparison)
{
    struct str letters = spelling_letters(&comparison->spelling);
    if (letters.len >= TWICE_EDITED_MIN && !has_only_common_words(comparison))
        offer_each(comparison, name_index_two_edits(comparison->index, letters), two_edits_reach);
}
