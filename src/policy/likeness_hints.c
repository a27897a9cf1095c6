/* How an invented name may point to a real one. */
#include "policy/likeness.h"

#define ABRIDGED_MIN 10
#define TELLING_WORD_MIN 8

void like_but_for_a_missing_word(struct comparison *comparison)
{
    const struct spelling *name = &comparison->spelling;
    struct name_group group = name_index_get(comparison->index, FACET_ABRIDGED, word_set_hash(name, NO_WORD));
    if (spelling_letters(name).len >= ABRIDGED_MIN && group.count <= 2)
        comparison_offer(comparison, group.rank, REACH_ALL);
}

/* An invented add-on to a project, which often has that feature itself. */
void like_in_leading_words(struct comparison *comparison)
{
    const struct spelling *name = &comparison->spelling;
    for (size_t end = name->word_count - 1; end > name->scope_words && end + 2 >= name->word_count; end--) {
        struct str lead = spelling_span(name, 0, end);
        size_t rank = comparison_group(comparison, FACET_LETTERS, lead).rank;
        if (rank && (end > 1 ? lead.len >= ABRIDGED_MIN : is_proper_name(comparison, lead))) {
            comparison_offer(comparison, rank, REACH_KNOWN);
            return;
        }
    }
}

void like_in_a_proper_name(struct comparison *comparison)
{
    const struct spelling *name = &comparison->spelling;
    for (size_t i = 0; !name->scope_words && name->word_count <= 2 && i < name->word_count; i++) {
        struct str word = spelling_word(name, i);
        if (word.len < TELLING_WORD_MIN || (name->word_count > 1 && !is_proper_name(comparison, word)))
            continue;
        comparison_offer(comparison, comparison_group(comparison, FACET_CORE, word).rank, REACH_KNOWN);
        size_t kin = i == 0 ? comparison_group(comparison, FACET_FIRST_WORD, word).rank : 0;
        if (kin && !str_starts(name_set_at(comparison->names, kin),
                               "@")) /* any member of a scope would do as well */
            comparison_offer(comparison, kin, REACH_WELL_KNOWN);
    }
}
