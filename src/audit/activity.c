#include "audit/activity.h"

#include "audit/rollup.h"
#include "audit/span.h"
#include "store/log_rows.h"

#define BUCKETS_MAX 60

struct counter {
    struct arena *arena;
    struct activity activity;
    struct map packages, rules; /* of `struct refused`, by subject and by rule */
};

static int64_t bucket_length(int64_t period_ms)
{
    static const int64_t lengths[] = { HOUR_MS, 6 * HOUR_MS, DAY_MS };
    for (size_t i = 0; i < COUNT(lengths); i++)
        if (period_ms <= BUCKETS_MAX * lengths[i])
            return lengths[i];
    return 7 * DAY_MS;
}

static bool make_buckets(struct arena *arena, int64_t since_ms, int64_t now_ms, struct activity *out,
                         struct err *err)
{
    int64_t length = bucket_length(now_ms - since_ms), start_ms = since_ms - since_ms % MIN(length, DAY_MS);
    size_t count = (size_t)((now_ms - start_ms) / length + 1);
    *out = (struct activity){
        length, { .start_ms = start_ms }, ARENA_NEW(arena, struct bucket, count, err), .bucket_count = count
    };
    for (size_t i = 0; out->buckets && i < count; i++)
        out->buckets[i].start_ms = start_ms + (int64_t)i * length;
    return out->buckets;
}

static bool count_refused(struct map *sums, struct str subject, int64_t count, struct err *err)
{
    struct refused *sum = map_get(sums, subject);
    if (!sum) {
        sum = ARENA_NEW(sums->arena, struct refused, 1, err);
        if (!sum || !arena_copy(sums->arena, subject, &subject, err) || !map_put(sums, subject, sum, err))
            return false;
        sum->rule = subject;
        str_cut(subject, ' ', &sum->rule, &sum->package);
    }
    sum->count += count;
    return true;
}

static bool count_figure(struct counter *counter, const struct figure_row *figure, struct err *err)
{
    struct activity *activity = &counter->activity;
    if (figure->hour_ms < activity->total.start_ms || figure->measure < 0 || figure->measure >= MEASURE_COUNT)
        return true;
    size_t position = (size_t)((figure->hour_ms - activity->total.start_ms) / activity->bucket_ms);
    if (position >= activity->bucket_count)
        return true;
    activity->buckets[position].amounts[figure->measure] += figure->amount;
    activity->total.amounts[figure->measure] += figure->amount;
    struct str rule = str_before(figure->subject, ' ');
    return figure->measure != MEASURE_REFUSALS ||
           (count_refused(&counter->rules, rule, figure->amount, err) &&
            (rule.len == figure->subject.len ||
             count_refused(&counter->packages, figure->subject, figure->amount, err)));
}

static bool count_rolled_up(struct counter *counter, struct db *rollup, struct err *err)
{
    AUTO(rows_close) struct rows rows = figure_rows_select(rollup, counter->activity.total.start_ms);
    for (struct figure_row figure; figure_rows_next(&rows, &figure);)
        if (!count_figure(counter, &figure, err))
            return false;
    return rows_ok(&rows, err);
}

/* Newest first, so that what just happened is counted even while the rollup is far behind. */
static bool count_tail(struct counter *counter, struct store *store, int64_t first, struct err *err)
{
    AUTO(store_return) struct loan log = store_borrow(store, err);
    if (!log.db)
        return false;
    struct figures figures = { .sums.arena = counter->arena };
    AUTO(rows_close)
    struct rows rows = log_rows_select_back(log.db, STR_NONE, LOG_NO_LIMIT, ACTIVITY_TAIL_MAX);
    for (struct log_row row; log_rows_next(&rows, &row) && row.index >= first;) {
        struct gist gist = gist_of(row.entry);
        counter->activity.uncounted = row.index - first;
        if (!figures_add(&figures, row.kind, &gist, err))
            return false;
    }
    const struct figure_row *figure;
    for (size_t at = 0; (figure = map_next(&figures.sums, &at));)
        if (!count_figure(counter, figure, err))
            return false;
    return rows_ok(&rows, err);
}

static bool ranks_before(const struct refused *a, const struct refused *b)
{
    if (a->count != b->count)
        return a->count > b->count;
    int order = str_compare(a->package, b->package);
    return (order ? order : str_compare(a->rule, b->rule)) < 0;
}

static struct ranking rank(const struct map *sums)
{
    struct ranking top = { 0 };
    const struct refused *sum;
    for (size_t at = 0; (sum = map_next(sums, &at));) {
        if (top.count == ACTIVITY_TOP && !ranks_before(sum, &top.items[ACTIVITY_TOP - 1]))
            continue;
        size_t place = top.count < ACTIVITY_TOP ? top.count++ : ACTIVITY_TOP - 1;
        for (; place && ranks_before(sum, &top.items[place - 1]); place--)
            top.items[place] = top.items[place - 1];
        top.items[place] = *sum;
    }
    return top;
}

static bool count_period(struct store *store, struct arena *arena, int64_t since_ms, int64_t now_ms,
                         struct activity *out, struct err *err)
{
    struct counter counter = { arena, .packages.arena = arena, .rules.arena = arena };
    AUTO(rollup_close) struct rollup rollup = { 0 };
    if (!make_buckets(arena, since_ms, now_ms, &counter.activity, err) || !rollup_open(store, &rollup, err) ||
        (rollup.spans && !count_rolled_up(&counter, rollup.loan.db, err)) ||
        !count_tail(&counter, store, rollup.spans * SPAN_ENTRIES, err))
        return false;
    *out = counter.activity;
    out->packages = rank(&counter.packages);
    out->rules = rank(&counter.rules);
    return true;
}

bool activity_read(struct store *store, struct arena *arena, int64_t since_ms, int64_t now_ms,
                   struct activity *out, struct err *err)
{
    if (since_ms > now_ms || since_ms < now_ms - ACTIVITY_PERIOD_MAX_MS)
        return err_set(err, ERR_INVALID, "--since must be within the last %d days",
                       (int)(ACTIVITY_PERIOD_MAX_MS / DAY_MS));
    return count_period(store, arena, since_ms, now_ms, out, err) ||
           (store_discard_damaged_rollup(store) && count_period(store, arena, since_ms, now_ms, out, err));
}
