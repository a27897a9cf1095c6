#include "policy/likeness.h"

/* Allowlists have no order. A team's own names are less often imitated than the famous, but more than most.
 */
#define PROTECTED_STANDING 1000
/* Downloads fall off faster down PyPI's ranking than down npm's. */
#define PYPI_RANK_FACTOR 3
#define GUESS_REACH_FACTOR 4
#define COMMON_WORD_USES 3
#define FAMILY_MIN 6
#define PROPER_NAME_MIN 5
#define PROPER_NAME_USES_MAX 30

static size_t standing_of(const struct comparison *comparison, size_t rank)
{
    if (!comparison->is_ranked)
        return PROTECTED_STANDING;
    return comparison->dialect == &dialect_pypi ? rank * PYPI_RANK_FACTOR : rank;
}

bool comparison_reaches(const struct comparison *comparison, size_t rank, size_t reach)
{
    return rank && standing_of(comparison, rank) <= reach * (comparison->is_guess ? GUESS_REACH_FACTOR : 1);
}

void comparison_offer(struct comparison *comparison, size_t rank, size_t reach)
{
    uint64_t doubt = (uint64_t)(standing_of(comparison, rank) + REACH_FAMOUS) * comparison->rule->doubt;
    if (!comparison_reaches(comparison, rank, reach) ||
        (comparison->best.name.len && doubt >= comparison->best_doubt))
        return;
    struct str original = name_set_at(comparison->names, rank);
    if (str_eq(original, comparison->name))
        return;
    comparison->best = (struct imitation){ original, comparison->rule->how, .is_installable = true };
    comparison->best_doubt = doubt;
}

struct name_group comparison_group(const struct comparison *comparison, enum name_facet facet,
                                   struct str letters)
{
    return name_index_get(comparison->index, facet, letters_hash(letters));
}

void comparison_spell(const struct comparison *comparison, size_t rank, struct spelling *out)
{
    spelling_read(name_set_at(comparison->names, rank), out);
}

static size_t count_uses(const struct comparison *comparison, enum name_facet facet, struct str word)
{
    uint64_t hash = letters_hash(word);
    return (size_t)name_index_get(comparison->native, facet, hash).count +
           name_index_get(comparison->foreign, facet, hash).count;
}

bool is_common_word(const struct comparison *comparison, struct str word)
{
    return count_uses(comparison, FACET_WORD, word) >= COMMON_WORD_USES;
}

bool has_only_common_words(const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->spelling.word_count; i++)
        if (!is_common_word(comparison, spelling_word(&comparison->spelling, i)))
            return false;
    return true;
}

bool is_project_name(const struct comparison *comparison, struct str word)
{
    return word.len >= PROPER_NAME_MIN &&
           2 * count_uses(comparison, FACET_FIRST_WORD, word) >= count_uses(comparison, FACET_WORD, word);
}

bool is_proper_name(const struct comparison *comparison, struct str word)
{
    return is_project_name(comparison, word) &&
           count_uses(comparison, FACET_WORD, word) <= PROPER_NAME_USES_MAX;
}

bool heads_a_family(const struct comparison *comparison, struct str word)
{
    return word.len >= PROPER_NAME_MIN && count_uses(comparison, FACET_FIRST_WORD, word) >= FAMILY_MIN;
}
