#include "audit/figures.h"

#include "base/clock.h"

#define SUBJECT_MAX KIB /* beyond the longest name that a registry allows */

/* A sum's key is its place, and then its subject. */
struct place {
    int64_t hour_ms, measure;
};

static bool add(struct figures *figures, struct str key, int64_t amount, struct err *err)
{
    struct arena *arena = figures->sums.arena;
    struct figure_row *sum = map_get(&figures->sums, key);
    if (!sum) {
        struct place place;
        sum = ARENA_NEW(arena, struct figure_row, 1, err);
        if (!sum || !arena_copy(arena, key, &key, err) || !map_put(&figures->sums, key, sum, err))
            return false;
        memcpy(&place, key.ptr, sizeof place);
        *sum = (struct figure_row){ place.hour_ms, place.measure, .subject = str_skip(key, sizeof place) };
    }
    sum->amount += amount;
    return true;
}

static struct place place_of(const struct gist *gist, enum measure measure)
{
    return (struct place){ gist->time_ms - gist->time_ms % HOUR_MS, measure };
}

static bool add_plain(struct figures *figures, const struct gist *gist, enum measure measure, int64_t amount,
                      struct err *err)
{
    struct place place = place_of(gist, measure);
    return add(figures, (struct str){ (const char *)&place, sizeof place }, amount, err);
}

static bool add_refusal(struct figures *figures, const struct gist *gist, struct err *err)
{
    struct place place = place_of(gist, MEASURE_REFUSALS);
    struct buf key = BUF_ON_STACK(sizeof place + SUBJECT_MAX);
    buf_add(&key, (struct str){ (const char *)&place, sizeof place });
    buf_add(&key, str_head(gist->rule, SUBJECT_MAX));
    struct str name = gist_package_name(gist);
    if (name.len && gist->rule.len + 1 + name.len <= SUBJECT_MAX) {
        buf_addc(&key, ' ');
        buf_add(&key, name);
    }
    return add(figures, buf_text(&key), 1, err);
}

bool figures_add(struct figures *figures, struct str kind, const struct gist *gist, struct err *err)
{
    int64_t size;
    if (str_is(kind, "deliver"))
        return add_plain(figures, gist, MEASURE_DELIVERIES, 1, err) &&
               (!scan_int(gist->size, &size) || add_plain(figures, gist, MEASURE_BYTES, size, err));
    if (str_is(kind, "refuse"))
        return add_refusal(figures, gist, err);
    if (str_is(kind, "hold"))
        return add_plain(figures, gist, MEASURE_HOLDS, 1, err);
    return !str_is(kind, "open") || add_plain(figures, gist, MEASURE_SANDBOXES, 1, err);
}
