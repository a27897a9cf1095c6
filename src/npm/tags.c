#include "npm/tags.h"

#include <limits.h>

/* How well a version can stand in for a tag's target; 0 if it cannot. */
typedef int fitness_of(const struct npm_version *candidate, const struct npm_version *target);

struct succession {
    const struct listed_file *target; /* may be null */
    fitness_of *fitness;
};

static int rank(const struct succession *succession, const struct listed_file *file)
{
    const struct npm_version *version = npm_version_of(file);
    const struct npm_version *target = succession->target ? npm_version_of(succession->target) : NULL;
    return file == succession->target ? INT_MAX : succession->fitness(version, target);
}

static int by_succession(const struct listed_file *a, const struct listed_file *b, const void *succession)
{
    int order = ORDER(rank(succession, b), rank(succession, a));
    return order ? order : npm_compare(b, a);
}

static const struct listed_file *stand_in(const struct view *view, struct succession succession)
{
    if (succession.target && view_allows(view, succession.target))
        return succession.target;
    const struct listed_file *best = NULL;
    for (size_t i = 0; i < view->listing->files.count; i++) {
        const struct listed_file *file = &view->listing->files.items[i];
        if (view_allows(view, file) && rank(&succession, file) &&
            (!best || by_succession(file, best, &succession) < 0))
            best = file;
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

static bool has_stable_version(const struct view *view)
{
    for (size_t i = 0; i < view->listing->files.count; i++) {
        const struct listed_file *file = &view->listing->files.items[i];
        if (view_has(view, file) && !npm_version_of(file)->semver.prerelease.len)
            return true;
    }
    return false;
}

const struct listed_file *tag_latest(const struct view *view)
{
    bool was_prerelease = view->is_past && !has_stable_version(view);
    const struct listed_file *target = packument_of(view->listing)->latest;
    if (was_prerelease && target && !view_has(view, target))
        target = NULL;
    return stand_in(view, (struct succession){ target, fitness_as_latest });
}

const struct listed_file *tag_other(const struct view *view, const struct npm_tag *tag)
{
    return stand_in(view, (struct succession){ tag->target, fitness_in_line });
}

const struct npm_tag *tag_named(const struct listing *listing, struct str name)
{
    const struct packument *packument = packument_of(listing);
    for (size_t i = packument->tags.count; i-- > 0;)
        if (str_eq(packument->tags.items[i].name, name))
            return &packument->tags.items[i];
    return NULL;
}

bool tag_candidates(struct arena *arena, const struct listing *listing, const struct npm_tag *tag,
                    file_list *out, struct err *err)
{
    struct succession succession = { tag ? tag->target : packument_of(listing)->latest,
                                     tag ? fitness_in_line : fitness_as_latest };
    for (size_t i = 0; i < listing->files.count; i++)
        if (rank(&succession, &listing->files.items[i]) &&
            !LIST_PUSH(arena, out, &listing->files.items[i], err))
            return false;
    files_sort(out, by_succession, &succession);
    return true;
}
