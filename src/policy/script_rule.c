#include "policy/script_rule.h"

#include "policy/script_comment.h"

#define STRETCH_MAX ((size_t)150)

static bool find_first(const struct rule_pattern *pattern, struct script_search *search, struct hit *out,
                       struct err *err)
{
    struct first_hit *first = &search->first_hits[pattern->shared->number];
    if (!first->is_known &&
        !pattern_find(&pattern->shared->pattern, search->searcher, search->plain, 0, &first->hit, err))
        return false;
    first->is_known = true;
    *out = first->hit;
    return true;
}

/* Moves a hit on until it is one that counts. */
static bool pass_comments(const struct rule_pattern *pattern, struct script_search *search, struct hit *hit,
                          struct err *err)
{
    while (search->skips_comments && hit->found && hit->end > hit->start &&
           script_comment_holds(search->plain, hit->start, hit->end))
        if (!pattern_find(&pattern->shared->pattern, search->searcher, search->plain, hit->end, hit, err))
            return false;
    return true;
}

static bool find_from(const struct rule_pattern *pattern, struct script_search *search, size_t from,
                      struct hit *out, struct err *err)
{
    return pattern_find(&pattern->shared->pattern, search->searcher, search->plain, from, out, err) &&
           pass_comments(pattern, search, out, err);
}

/* Where a gap of that width starts if it ends at `end`, though not before `floor`. Comments and data make no
 * calls, so a stretch without an opening bracket counts for little, however it is padded. */
static size_t gap_start(struct str plain, size_t floor, size_t end, size_t width)
{
    while (end > floor) {
        const char *bracket = memrchr(plain.ptr + floor, '(', end - floor);
        size_t start = bracket ? (size_t)(bracket - plain.ptr) : floor;
        size_t stretch = MIN(end - start, STRETCH_MAX);
        if (stretch > width)
            return end - width;
        width -= stretch;
        end = start;
    }
    return floor;
}

/* Moves on each hit that ends too far before another starts, until none does or one runs out. No pattern
 * ever goes back, so the text is searched once for each. */
static bool draw_together(const struct script_rule *rule, struct script_search *search, struct hit hits[],
                          bool *together, struct err *err)
{
    size_t count = rule->patterns.count, last_start = 0;
    for (size_t i = 0, settled = 0; settled < count; i = (i + 1) % count) {
        size_t from = gap_start(search->plain, hits[i].end, last_start, rule->within);
        if (from > hits[i].end && !find_from(&rule->patterns.items[i], search, from, &hits[i], err))
            return false;
        if (!hits[i].found) {
            *together = false;
            return true;
        }
        settled = hits[i].start > last_start ? 1 : settled + 1;
        last_start = MAX(last_start, hits[i].start);
    }
    *together = true;
    return true;
}

bool script_rule_find(const struct script_rule *rule, struct script_search *search, struct hit *out,
                      struct err *err)
{
    struct hit hits[RULE_PATTERNS_MAX] = { 0 };
    bool holds = rule->scope != (search->is_command ? SCOPE_FILES : SCOPE_COMMANDS);
    for (size_t i = 0; holds && i < rule->patterns.count; i++) {
        const struct rule_pattern *pattern = &rule->patterns.items[i];
        if (!find_first(pattern, search, &hits[i], err) || !pass_comments(pattern, search, &hits[i], err))
            return false;
        holds = hits[i].found;
    }
    /* A command is all of a piece, however long it is made. */
    if (holds && rule->within && !search->is_command && !draw_together(rule, search, hits, &holds, err))
        return false;
    for (size_t i = 0; holds && i < rule->unless.count; i++) {
        struct hit excuse;
        if (!find_first(&rule->unless.items[i], search, &excuse, err))
            return false;
        holds = !excuse.found;
    }
    *out = holds ? hits[0] : (struct hit){ 0 };
    return true;
}
