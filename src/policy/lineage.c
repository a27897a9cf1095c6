#include "policy/lineage.h"

#include "base/clock.h"

struct grouping {
    struct arena *arena;
    struct map by_version;
    file_list firsts; /* one file of each release */
};

static struct release *join_release(struct grouping *grouping, const struct listed_file *file,
                                    struct err *err)
{
    struct arena *arena = grouping->arena;
    struct release *release = map_get(&grouping->by_version, file->version);
    if (!release) {
        if (!(release = ARENA_NEW(arena, struct release, 1, err)) ||
            !map_put(&grouping->by_version, file->version, release, err) ||
            !LIST_PUSH(grouping->by_version.arena, &grouping->firsts, file, err))
            return NULL;
        release->ms = TIME_NEVER;
    }
    release->ms = MIN(release->ms, file->date.source == DATE_BASELINE ? 0 : file->date.ms);
    release->is_attested = release->is_attested || file->attestations.len;
    release->files.capacity++;
    return release;
}

/* Lists that grew one by one would each have room to spare, and most releases have a single file. */
static bool share_out_files(struct arena *arena, const struct listing *listing, struct release **releases,
                            struct err *err)
{
    const struct listed_file **room = ARENA_NEW(arena, const struct listed_file *, listing->files.count, err);
    for (size_t i = 0; room && i < listing->files.count; i++) {
        file_list *files = &releases[i]->files;
        if (!files->count) {
            files->items = room;
            room += files->capacity;
        }
        files->items[files->count++] = &listing->files.items[i];
    }
    return room;
}

/* Going back, times never rise. Gives the first of all if none is that old. */
static const struct release *search_back(const struct release *from, int64_t ms)
{
    while (from->ms > ms && from->before)
        from = from->leap->ms > ms ? from->leap : from->before;
    return from;
}

/* Leaps have the lengths of skew-binary digits, which makes any search logarithmic. */
static void follow(struct release *release, const struct release *before)
{
    const struct release *far = before->leap, *further = far ? far->leap : NULL;
    bool joins = further && before->depth - far->depth == far->depth - further->depth;
    release->before = before;
    release->leap = joins ? further : before;
    release->depth = before->depth + 1;
    release->last_attested = before->is_attested ? before : before->last_attested;
    release->first_attested = before->first_attested ? before->first_attested : release->last_attested;
}

static int by_version(const struct listed_file *a, const struct listed_file *b, const void *ecosystem)
{
    return ((const struct ecosystem *)ecosystem)->compare(a, b);
}

/* Clients prefer the default pick to higher versions. So one that undercuts its own line, or all there is, is
 * no backport: it takes the place of the highest, and follows that. */
static void follow_what_it_displaces(const struct grouping *grouping, const struct listed_file *pick)
{
    struct release *release = map_get(&grouping->by_version, pick->version);
    for (size_t i = grouping->firsts.count; i-- > 0;) {
        const struct listed_file *file = grouping->firsts.items[i];
        const struct release *higher = map_get(&grouping->by_version, file->version);
        if (higher == release)
            return;
        if (!higher->is_prerelease && higher->ms < release->ms &&
            (!release->before || str_eq(file_line(file), file_line(pick)))) {
            follow(release, higher);
            return;
        }
    }
}

/* What clients take by default counts as stable, whatever it is called. */
static void link_releases(const struct ecosystem *ecosystem, const struct listing *listing,
                          struct grouping *grouping)
{
    const struct listed_file *pick = ecosystem->pick(&(struct view){ .listing = listing });
    const struct release *highest = NULL;
    files_sort(&grouping->firsts, by_version, ecosystem);
    for (size_t i = 0; i < grouping->firsts.count; i++) {
        const struct listed_file *file = grouping->firsts.items[i];
        struct release *release = map_get(&grouping->by_version, file->version);
        const struct release *before = highest ? search_back(highest, release->ms) : NULL;
        if (before && before->ms <= release->ms)
            follow(release, before);
        release->is_prerelease = file->is_prerelease && !(pick && str_eq(pick->version, file->version));
        highest = release->is_prerelease ? highest : release;
    }
    if (pick)
        follow_what_it_displaces(grouping, pick);
}

bool releases_of(struct arena *arena, const struct ecosystem *ecosystem, const struct listing *listing,
                 const struct release *const **out, struct err *err)
{
    AUTO(arena_free) struct arena *scratch = arena_new(SIZE_MAX, err);
    struct grouping grouping = { arena, .by_version.arena = scratch };
    struct release **releases =
        scratch ? ARENA_NEW(arena, struct release *, listing->files.count, err) : NULL;
    if (!releases)
        return false;
    for (size_t i = 0; i < listing->files.count; i++)
        if (!(releases[i] = join_release(&grouping, &listing->files.items[i], err)))
            return false;
    if (!share_out_files(arena, listing, releases, err))
        return false;
    link_releases(ecosystem, listing, &grouping);
    *out = (const struct release *const *)releases;
    return true;
}

const struct release *release_baseline(const struct release *release, int64_t age_ms)
{
    if (!release->before)
        return NULL;
    /* A mirror without dates shows a whole history at once. */
    const struct release *baseline = search_back(release->before, release->ms - age_ms);
    bool came_with_it = baseline->ms == release->ms;
    return came_with_it ? release->before : baseline;
}

static size_t common_ending(struct str a, struct str b)
{
    size_t length = 0;
    while (length < MIN(a.len, b.len) && a.ptr[a.len - length - 1] == b.ptr[b.len - length - 1])
        length++;
    return length;
}

const struct listed_file *release_counterpart(const struct release *release, const struct listed_file *file)
{
    const struct listed_file *best = NULL;
    size_t best_likeness = 0;
    for (size_t i = 0; i < release->files.count; i++) {
        const struct listed_file *other = release->files.items[i];
        size_t likeness = 1 + common_ending(file->name, other->name) + (other->routes == file->routes);
        if (likeness > best_likeness) {
            best = other;
            best_likeness = likeness;
        }
    }
    return best;
}
