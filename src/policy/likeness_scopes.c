/* Names that keep the end of a known name, and drop or change what says whose it is. */
#include "policy/likeness.h"

#define BARE_MIN 7
#define MOVED_MIN 10
#define LARGE_SCOPE_MIN 30

/* Type declarations are named for another's package, which does not imitate them. */
static size_t bare_rank(const struct comparison *comparison, struct str letters)
{
    size_t rank = comparison_group(comparison, FACET_BARE, letters).rank;
    return rank && !str_starts(name_set_at(comparison->names, rank), "@types/") ? rank : 0;
}

/* Those who forget a scope do so among the many packages of a large one. But "react-avatar" is what anyone
 * would call an avatar for React. */
static size_t dropped_scope_reach(const struct comparison *comparison, size_t rank)
{
    struct str first = spelling_word(&comparison->spelling, 0);
    struct spelling original;
    comparison_spell(comparison, rank, &original);
    if (is_project_name(comparison, first) && !is_proper_name(comparison, first))
        return REACH_WELL_KNOWN;
    return comparison_group(comparison, FACET_FIRST_WORD, spelling_word(&original, 0)).count >=
                   LARGE_SCOPE_MIN
               ? REACH_ALL
               : REACH_KNOWN / 2;
}

void like_without_scope(struct comparison *comparison)
{
    const struct spelling *name = &comparison->spelling;
    struct str letters = spelling_letters(name), core = spelling_core(name);
    if (name->scope_words || core.len < BARE_MIN ||
        (name->word_count == 1 && is_common_word(comparison, core)))
        return;
    size_t rank = bare_rank(comparison, letters);
    if (rank)
        comparison_offer(comparison, rank, dropped_scope_reach(comparison, rank));
    comparison_offer(comparison, bare_rank(comparison, core), REACH_KNOWN / 2);
}

static void offer_in_scope(struct comparison *comparison, struct str scope)
{
    uint64_t hash = letters_hash_on(letters_hash(scope), spelling_bare(&comparison->spelling));
    size_t rank = name_index_get(comparison->index, FACET_LETTERS, hash).rank;
    if (rank && str_starts(name_set_at(comparison->names, rank), "@"))
        comparison_offer(comparison, rank, REACH_KNOWN);
}

/* Anyone may publish a fork in a scope of their own. It imitates when the scope borrows the original's, or
 * when only one well-known package has so long a name. */
void like_in_another_scope(struct comparison *comparison)
{
    const struct spelling *name = &comparison->spelling;
    struct str scope = spelling_span(name, 0, name->scope_words), bare = spelling_bare(name);
    if (!scope.len)
        return;
    for (size_t len = 3; len < scope.len; len++) {
        offer_in_scope(comparison, str_head(scope, len));
        offer_in_scope(comparison, str_skip(scope, scope.len - len));
    }
    if (bare.len >= MOVED_MIN && comparison_group(comparison, FACET_BARE, bare).count == 1)
        comparison_offer(comparison, bare_rank(comparison, bare), REACH_KNOWN / 2);
}

void like_a_shorthand(struct comparison *comparison)
{
    const struct spelling *name = &comparison->spelling;
    struct str letters = spelling_letters(name);
    if (!name->scope_words && name->word_count > 1 && letters.len >= (comparison->is_guess ? 5 : BARE_MIN))
        comparison_offer(comparison, comparison_group(comparison, FACET_SHORTHAND, letters).rank, REACH_ALL);
}
