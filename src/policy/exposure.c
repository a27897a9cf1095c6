#include "policy/exposure.h"

enum severity advisory_weight(const struct advisory *advisory)
{
    return advisory->severity == SEVERITY_UNRATED ? SEVERITY_HIGH : advisory->severity;
}

static const struct advisory *worse(const struct advisory *known, const struct advisory *other)
{
    return known && advisory_weight(known) >= advisory_weight(other) ? known : other;
}

struct exposure exposure_of(const advisory_list *advisories, struct str version)
{
    struct exposure exposure = { 0 };
    for (size_t i = 0; i < advisories->count; i++) {
        const struct advisory *advisory = advisories->items[i];
        bool affects = advisory_affects(advisory, version);
        if (affects && advisory->is_malware)
            exposure.malware = exposure.malware ? exposure.malware : advisory;
        else if (affects)
            exposure.worst = worse(exposure.worst, advisory);
        else if (version.len && advisory_is_fixed_in(advisory, version))
            exposure.fixes = worse(exposure.fixes, advisory);
    }
    return exposure;
}

/* Not every record names its fix. Listings mostly go by publication, so it is also the release after the last
 * that is affected. */
static void infer_fix(const struct ecosystem *ecosystem, const struct listed_file *file,
                      struct exposure *exposure)
{
    const struct advisory *before = exposure[-1].worst;
    if (before && !exposure->fixes && !advisory_affects(before, file->version) &&
        ecosystem->compare(file - 1, file) < 0)
        exposure->fixes = before;
}

bool exposures_of(struct arena *arena, const struct ecosystem *ecosystem, const advisory_list *advisories,
                  const struct listing *listing, const struct exposure **out, struct err *err)
{
    const struct listed_file *files = listing->files.items;
    struct exposure *all =
        advisories->count ? ARENA_NEW(arena, struct exposure, listing->files.count, err) : NULL;
    for (size_t i = 0; all && i < listing->files.count; i++) {
        bool is_same_release = i && str_eq(files[i].version, files[i - 1].version);
        all[i] = is_same_release ? all[i - 1] : exposure_of(advisories, files[i].version);
        if (i && !is_same_release)
            infer_fix(ecosystem, &files[i], &all[i]);
    }
    *out = all;
    return all || !advisories->count;
}
