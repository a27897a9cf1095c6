/* Names that are made of a known name's words. */
#include "policy/likeness.h"

#define ORIGINAL_MIN 4
#define JOINED_ORIGINAL_MIN 5
#define MISSPELT_ORIGINAL_MIN 7
#define LONG_WORD_MIN 9

/* Words that say nothing about what a package does, or that claim it to be the true one. */
static const char *const fillers[] = {
    "api",      "app",     "beta",   "cli",     "client",  "core",    "dev",       "easy",    "fix",
    "fixed",    "free",    "full",   "helper",  "helpers", "install", "installer", "latest",  "lib",
    "library",  "libs",    "lite",   "lts",     "modern",  "module",  "new",       "next",    "official",
    "original", "package", "patch",  "patched", "pip",     "pkg",     "plus",      "pro",     "release",
    "safe",     "sdk",     "secure", "server",  "setup",   "stable",  "tool",      "toolkit", "tools",
    "update",   "updated", "util",   "utils",   "v1",      "v2",      "v3",        "v4",
};

/* The name with these letters, if it has no scope. */
static size_t unscoped_rank(const struct comparison *comparison, struct str letters)
{
    size_t rank = comparison_group(comparison, FACET_LETTERS, letters).rank;
    return rank && !str_starts(name_set_at(comparison->names, rank), "@") ? rank : 0;
}

void like_but_for_order(struct comparison *comparison)
{
    const struct spelling *name = &comparison->spelling;
    if (name->word_count < 2 || name->scope_words ||
        comparison_group(comparison, FACET_LETTERS, spelling_letters(name)).rank)
        return;
    /* "a-to-b" and "b-to-a" are a pair. */
    for (size_t i = 1; i + 1 < name->word_count; i++)
        if (str_is(spelling_word(name, i), "to"))
            return;
    comparison_offer(comparison,
                     name_index_get(comparison->index, FACET_WORD_SET, word_set_hash(name, NO_WORD)).rank,
                     REACH_KNOWN);
}

static void offer_unmarked(struct comparison *comparison, struct str rest)
{
    if (rest.len < spelling_letters(&comparison->spelling).len)
        comparison_offer(comparison, unscoped_rank(comparison, rest),
                         rest.len >= ORIGINAL_MIN ? 2 * REACH_KNOWN : REACH_KNOWN);
}

static bool ends_in_digit(struct str text)
{
    return text.len && ascii_is_digit(text.ptr[text.len - 1]);
}

/* A team that has a "worker1" is likely to have a "worker2". */
static bool is_next_in_series(const struct comparison *comparison, size_t rank)
{
    return rank && !comparison->is_ranked && ends_in_digit(comparison->name) &&
           ends_in_digit(name_set_at(comparison->names, rank));
}

void like_but_for_language(struct comparison *comparison)
{
    const struct spelling *name = &comparison->spelling;
    struct str core = spelling_core(name);
    if (name->scope_words)
        return;
    size_t marked = comparison_group(comparison, FACET_CORE, core).rank;
    if (core.len < spelling_letters(name).len) {
        offer_unmarked(comparison, spelling_without_prefix(name));
        offer_unmarked(comparison, spelling_without_suffix(name));
        comparison_offer(comparison, unscoped_rank(comparison, core), REACH_KNOWN);
        if (!is_next_in_series(comparison, marked))
            comparison_offer(comparison, marked, core.len >= ORIGINAL_MIN ? REACH_KNOWN : REACH_WELL_KNOWN);
    } else if (core.len >= JOINED_ORIGINAL_MIN &&
               (!is_common_word(comparison, core) || is_proper_name(comparison, core))) {
        comparison_offer(comparison, marked, REACH_WELL_KNOWN);
    }
}

static bool is_filler(struct str word)
{
    return str_is_any(word, fillers, COUNT(fillers));
}

/* How far it counts that a filler stands by this word. "fresh-pkg" is not about the package "fresh". */
static size_t filled_reach(const struct comparison *comparison, struct str word)
{
    if (is_proper_name(comparison, word) &&
        (word.len >= MISSPELT_ORIGINAL_MIN || is_common_word(comparison, word)))
        return REACH_KNOWN / 2;
    return heads_a_family(comparison, word) || word.len >= LONG_WORD_MIN ? REACH_FAMOUS : REACH_NONE;
}

/* Offers the name that the words from `first` to `end` spell, or nearly spell. */
static void offer_filled(struct comparison *comparison, size_t first, size_t end)
{
    struct str rest = spelling_span(&comparison->spelling, first, end);
    size_t reach = end - first > 1 ? REACH_WELL_KNOWN : filled_reach(comparison, rest);
    if (rest.len < JOINED_ORIGINAL_MIN)
        return;
    comparison_offer(comparison, unscoped_rank(comparison, rest), reach);
    comparison_offer(comparison, comparison_group(comparison, FACET_CORE, rest).rank, reach);
    if (end - first > 1 || is_common_word(comparison, rest))
        return;
    if (ends_in_digit(rest))
        comparison_offer(comparison, unscoped_rank(comparison, str_head(rest, rest.len - 1)),
                         REACH_WELL_KNOWN);
    if (rest.len < MISSPELT_ORIGINAL_MIN)
        return;
    struct name_ranks near = name_index_one_edit(comparison->index, FACET_LETTERS, rest);
    for (size_t i = 0; i < near.count; i++)
        comparison_offer(comparison, near.items[i], REACH_WELL_KNOWN);
}

/* A filler with no separator before it. */
static void offer_joined(struct comparison *comparison, struct str word)
{
    for (size_t i = 0; i < COUNT(fillers); i++) {
        struct str rest = word;
        if (str_eat_suffix(&rest, fillers[i]))
            comparison_offer(comparison, unscoped_rank(comparison, rest), filled_reach(comparison, rest));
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

/* The rank of the name that the word is, or is the core of, whichever is better known. */
static size_t word_rank(const struct comparison *comparison, struct str word)
{
    size_t rank = unscoped_rank(comparison, word),
           marked = comparison_group(comparison, FACET_CORE, word).rank;
    if (word.len < JOINED_ORIGINAL_MIN)
        return 0;
    return rank && (!marked || rank < marked) ? rank : marked;
}

/* Plug-ins are named for their host and for what they connect it to, so two known names make a blend only if
 * both are very well known, or if the second is cut from a longer one, as "codeshift" is from "jscodeshift".
 */
void like_a_blend(struct comparison *comparison)
{
    const struct spelling *name = &comparison->spelling;
    if (name->scope_words || name->word_count != 2)
        return;
    struct str first = spelling_word(name, 0), second = spelling_word(name, 1);
    size_t head = word_rank(comparison, first), tail = word_rank(comparison, second);
    if (!comparison_reaches(comparison, head, REACH_WELL_KNOWN) ||
        !comparison_reaches(comparison, tail, REACH_KNOWN))
        return;
    if (second.len >= MISSPELT_ORIGINAL_MIN && !unscoped_rank(comparison, second) &&
        !is_common_word(comparison, second))
        comparison_offer(comparison, tail, REACH_KNOWN);
    else if (comparison_reaches(comparison, tail, REACH_FAMOUS) &&
             (is_proper_name(comparison, first) || is_project_name(comparison, second)))
        comparison_offer(comparison, head,
                         is_proper_name(comparison, first) ? REACH_WELL_KNOWN : REACH_FAMOUS);
}
