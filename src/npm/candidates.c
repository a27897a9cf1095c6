#include "npm/candidates.h"

#include "model/semver_range.h"
#include "npm/tags.h"

/* `latest` beats higher versions. Held back, it moves down, so the lower ones beat them too. */
static int preference(const struct listed_file *file, const struct listed_file *latest)
{
    return 2 * !npm_version_of(file)->deprecated + (!latest || npm_compare(file, latest) <= 0);
}

static int by_preference(const struct listed_file *a, const struct listed_file *b, const void *latest)
{
    int order = preference(b, latest) - preference(a, latest);
    return order ? order : npm_compare(b, a);
}

static bool range_candidates(struct arena *arena, const struct listing *listing,
                             const struct semver_range *range, bool takes_latest, file_list *out,
                             struct err *err)
{
    const struct listed_file *latest = packument_of(listing)->latest, *latest_in_range = NULL;
    for (size_t i = 0; i < listing->files.count; i++) {
        const struct listed_file *file = &listing->files.items[i];
        if (!semver_range_satisfies(range, &npm_version_of(file)->semver) &&
            !(takes_latest && file == latest))
            continue;
        if (file == latest)
            latest_in_range = file;
        if (!LIST_PUSH(arena, out, file, err))
            return false;
    }
    files_sort(out, by_preference, latest_in_range);
    return true;
}

bool npm_candidates(struct arena *arena, const struct listing *listing, struct str range, file_list *out,
                    struct err *err)
{
    *out = (file_list){ 0 };
    if (!listing->files.count)
        return true;
    if (!range.len || str_is(range, "latest"))
        return tag_candidates(arena, listing, NULL, out, err);
    const struct listed_file *exact = packument_find_version(listing, range);
    if (exact)
        return LIST_PUSH(arena, out, exact, err);

    const struct semver_range *parsed =
        semver_range_parse(arena, range, (struct semver_options){ .loose = true }, err);
    if (parsed)
        return range_candidates(arena, listing, parsed, str_is(range, "*"), out, err);
    const struct npm_tag *tag = tag_named(listing, range);
    return err->kind == ERR_INVALID && (!tag || tag_candidates(arena, listing, tag, out, err));
}
