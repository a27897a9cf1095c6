#include "policy/likeness.h"

/* Allowlists have no order. A team's own names are less often imitated than the famous, but more than most.
 */
#define PROTECTED_STANDING 1000
#define GUESS_REACH_FACTOR 4
#define COMMON_WORD_USES 3
#define PROPER_NAME_MIN 5
#define PROPER_NAME_USES_MAX 30

void comparison_offer(struct comparison *comparison, size_t rank, enum reach reach)
{
    uint64_t standing = comparison->is_ranked ? rank : PROTECTED_STANDING;
    uint64_t doubt = (standing + REACH_FAMOUS) * comparison->rule->doubt;
    if (!rank || standing > (uint64_t)reach * (comparison->is_guess ? GUESS_REACH_FACTOR : 1) ||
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

bool is_proper_name(const struct comparison *comparison, struct str word)
{
    size_t uses = count_uses(comparison, FACET_WORD, word);
    return word.len >= PROPER_NAME_MIN && uses <= PROPER_NAME_USES_MAX &&
           2 * count_uses(comparison, FACET_FIRST_WORD, word) >= uses;
}
