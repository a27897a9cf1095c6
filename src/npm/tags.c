#include "npm/tags.h"

/* How well a version can stand in for a tag's target; 0 if it cannot. */
typedef int fitness_of(const struct npm_version *candidate, const struct npm_version *target);

static const struct listed_file *stand_in(const struct view *view, const struct listed_file *target,
                                          fitness_of *fitness)
{
    if (target && view_allows(view, target))
        return target;
    const struct listed_file *best = NULL;
    int best_fitness = 0;
    for (size_t i = 0; i < view->listing->files.count; i++) {
        const struct listed_file *file = &view->listing->files.items[i];
        int fit = view_allows(view, file)
                      ? fitness(npm_version_of(file), target ? npm_version_of(target) : NULL)
                      : 0;
        if (fit > best_fitness ||
            (best && fit == best_fitness &&
             semver_compare(&npm_version_of(file)->semver, &npm_version_of(best)->semver) > 0)) {
            best = file;
            best_fitness = fit;
        }
    }
    return best;
}

static int fitness_as_latest(const struct npm_version *candidate, const struct npm_version *target)
{
    bool stable = !candidate->semver.prerelease.len;
    if (!target)
        return 1 + 2 * stable + !candidate->deprecated;
    if (!stable && !target->semver.prerelease.len)
        return 0; /* whoever asks for no version must not get a prerelease by surprise */
    return 1 + 2 * (semver_compare(&candidate->semver, &target->semver) < 0) + !candidate->deprecated;
}

static struct str prerelease_word(struct str prerelease)
{
    return str_eat_while(&prerelease, ascii_is_alpha);
}

static int fitness_in_line(const struct npm_version *candidate, const struct npm_version *target)
{
    if (!target)
        return 0;
    const struct semver *ours = &candidate->semver, *theirs = &target->semver;
    bool same_line = ours->major == theirs->major && (ours->major || ours->minor == theirs->minor) &&
                     !ours->prerelease.len == !theirs->prerelease.len &&
                     str_eq(prerelease_word(ours->prerelease), prerelease_word(theirs->prerelease));
    return same_line && semver_compare(ours, theirs) < 0 ? 1 + !candidate->deprecated : 0;
}

const struct listed_file *tag_latest(const struct view *view)
{
    return stand_in(view, packument_of(view->listing)->latest, fitness_as_latest);
}

const struct listed_file *tag_other(const struct view *view, const struct npm_tag *tag)
{
    return stand_in(view, tag->target, fitness_in_line);
}
