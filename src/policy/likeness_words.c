/* Names that are made of a known name's words. */
#include "policy/likeness.h"

#define ORIGINAL_MIN 4
#define JOINED_ORIGINAL_MIN 5
#define MISSPELT_ORIGINAL_MIN 7

/* Words that say nothing about what a package does, or that claim it to be the true one. */
static const char *const fillers[] = {
    "api",      "app",     "beta",   "cli",     "client",  "core",    "dev",       "easy",    "fix",
    "fixed",    "free",    "full",   "helper",  "helpers", "install", "installer", "latest",  "lib",
    "library",  "libs",    "lite",   "lts",     "modern",  "module",  "new",       "next",    "official",
    "original", "package", "patch",  "patched", "pip",     "pkg",     "plus",      "pro",     "release",
    "safe",     "sdk",     "secure", "server",  "setup",   "stable",  "tool",      "toolkit", "tools",
    "update",   "updated", "util",   "utils",   "v1",      "v2",      "v3",        "v4",
};

void like_but_for_order(struct comparison *comparison)
{
    const struct spelling *name = &comparison->spelling;
    if (name->word_count < 2 || name->scope_words)
        return;
    size_t rank = name_index_get(comparison->index, FACET_WORD_SET, word_set_hash(name, NO_WORD)).rank;
    /* "a-to-b" and "b-to-a" are a pair. */
    for (size_t i = 1; i + 1 < name->word_count; i++)
        if (str_is(spelling_word(name, i), "to"))
            return;
    comparison_offer(comparison, rank, REACH_ALL);
}

/* The name with these letters, if it has no scope. */
static size_t unscoped_rank(const struct comparison *comparison, struct str letters)
{
    size_t rank = comparison_group(comparison, FACET_LETTERS, letters).rank;
    return rank && !str_starts(name_set_at(comparison->names, rank), "@") ? rank : 0;
}

void like_but_for_language(struct comparison *comparison)
{
    const struct spelling *name = &comparison->spelling;
    struct str core = spelling_core(name);
    if (name->scope_words)
        return;
    size_t marked = comparison_group(comparison, FACET_CORE, core).rank;
    if (core.len == spelling_letters(name).len) {
        if (core.len >= 5 && (!is_common_word(comparison, core) || is_proper_name(comparison, core)))
            comparison_offer(comparison, marked, REACH_KNOWN);
        return;
    }
    comparison_offer(comparison, unscoped_rank(comparison, core),
                     core.len >= ORIGINAL_MIN ? REACH_ALL : REACH_KNOWN);
    comparison_offer(comparison, marked, core.len >= ORIGINAL_MIN ? REACH_KNOWN : REACH_WELL_KNOWN);
}

static bool is_filler(struct str word)
{
    return str_is_any(word, fillers, COUNT(fillers)) || (word.len == 1 && str_is_digits(word));
}

/* Offers the name that the words from `first` to `end` spell, or nearly spell. */
static void offer_filled(struct comparison *comparison, size_t first, size_t end)
{
    struct str rest = spelling_span(&comparison->spelling, first, end);
    bool is_distinct = end - first > 1 || is_proper_name(comparison, rest);
    if (rest.len < ORIGINAL_MIN)
        return;
    comparison_offer(comparison, unscoped_rank(comparison, rest),
                     is_distinct     ? REACH_WELL_KNOWN
                     : rest.len >= 5 ? REACH_FAMOUS
                                     : REACH_NONE);
    if (is_distinct)
        comparison_offer(comparison, comparison_group(comparison, FACET_CORE, rest).rank, REACH_WELL_KNOWN);
    if (end - first > 1 || rest.len < MISSPELT_ORIGINAL_MIN || is_common_word(comparison, rest))
        return;
    struct name_ranks near = name_index_one_edit(comparison->index, rest);
    for (size_t i = 0; i < near.count; i++)
        comparison_offer(comparison, near.items[i], REACH_WELL_KNOWN);
}

/* A filler with no separator before it. */
static void offer_joined(struct comparison *comparison, struct str word)
{
    for (size_t i = 0; i < COUNT(fillers); i++) {
        struct str rest = word;
        if (str_eat_suffix(&rest, fillers[i]) && rest.len >= JOINED_ORIGINAL_MIN)
            comparison_offer(comparison, unscoped_rank(comparison, rest),
                             is_proper_name(comparison, rest) ? REACH_WELL_KNOWN : REACH_FAMOUS);
    }
}

void like_but_for_filler(struct comparison *comparison)
{
    const struct spelling *name = &comparison->spelling;
    size_t count = name->word_count;
    if (name->scope_words)
        return;
    if (count == 1)
        offer_joined(comparison, spelling_word(name, 0));
    if (count > 1 && is_filler(spelling_word(name, count - 1)))
        offer_filled(comparison, 0, count - 1);
    if (count > 1 && is_filler(spelling_word(name, 0)))
        offer_filled(comparison, 1, count);
}

/* The rank of the well-known name that the word is, or is the core of. */
static size_t blended_rank(const struct comparison *comparison, struct str word)
{
    size_t rank = unscoped_rank(comparison, word),
           marked = comparison_group(comparison, FACET_CORE, word).rank;
    rank = rank && (!marked || rank < marked) ? rank : marked;
    return word.len >= 5 && (rank <= REACH_WELL_KNOWN || !comparison->is_ranked) ? rank : 0;
}

/* Plug-ins are named for their host and for what they connect it to, so the first name must be no such host.
 */
void like_a_blend(struct comparison *comparison)
{
    const struct spelling *name = &comparison->spelling;
    if (name->scope_words || name->word_count != 2)
        return;
    struct str first = spelling_word(name, 0), second = spelling_word(name, 1);
    if (is_proper_name(comparison, first) && blended_rank(comparison, second))
        comparison_offer(comparison, blended_rank(comparison, first), REACH_WELL_KNOWN);
}
