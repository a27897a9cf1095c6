#include "model/affected.h"

#include "base/scan.h"
#include "model/pep440.h"
#include "model/semver.h"

#include <stdlib.h>

#define RECALLED_TEXT_MAX 128

/* A version, read in each of the ways that it may be compared. */
struct point {
    struct str text;
    bool is_semver, is_pep440;
    struct semver semver;
    struct pep440 pep440;
};

/* A null end is open. */
struct span {
    const struct point *low, *high;
    bool includes_high, by_semver;
};

typedef LIST(const struct point *) point_list;

struct affected {
    bool is_python, needs_semver;
    LIST(struct span) spans;
    point_list listed; /* sorted; only those that no span holds */
    point_list fixes;
};

enum event_kind {
    EVENT_INTRODUCED,
    EVENT_FIXED,
    EVENT_LAST_AFFECTED,
    EVENT_LIMIT,
    EVENT_KINDS,
};

struct event {
    enum event_kind kind;
    const struct point *point; /* null before all versions or, for a limit, after them */
};

struct osv_range {
    bool by_semver, has_unreadable;
    LIST(struct event) events;
    bool has_limit;
    const struct point *limit; /* the highest */
};

static void read_point(const struct affected *affected, struct str text, struct point *out)
{
    out->text = text;
    out->is_pep440 = affected->is_python && pep440_parse(text, &out->pep440);
    out->is_semver = affected->needs_semver && semver_parse(text, !affected->is_python, &out->semver);
}

static bool is_readable(const struct point *point)
{
    return point->is_semver || point->is_pep440;
}

/* Between versions that no order relates, the text decides. */
static int compare(const struct point *a, const struct point *b, bool by_semver)
{
    bool both_pep440 = a->is_pep440 && b->is_pep440;
    if (a->is_semver && b->is_semver && (by_semver || !both_pep440))
        return semver_compare(&a->semver, &b->semver);
    return both_pep440 ? pep440_compare(&a->pep440, &b->pep440) : str_compare(a->text, b->text);
}

static int compare_listed(const void *left, const void *right)
{
    const struct point *a = *(const struct point *const *)left, *b = *(const struct point *const *)right;
    if (a->is_pep440 != b->is_pep440)
        return ORDER(a->is_pep440, b->is_pep440);
    if (!a->is_pep440 && a->is_semver != b->is_semver)
        return ORDER(a->is_semver, b->is_semver);
    return compare(a, b, false);
}

static int compare_events(const void *left, const void *right, void *range)
{
    const struct point *a = ((const struct event *)left)->point, *b = ((const struct event *)right)->point;
    return a && b ? compare(a, b, ((const struct osv_range *)range)->by_semver) : ORDER(a != NULL, b != NULL);
}

static bool span_holds(const struct span *span, const struct point *point)
{
    return (!span->low || compare(span->low, point, span->by_semver) <= 0) &&
           (!span->high || compare(point, span->high, span->by_semver) < (span->includes_high ? 1 : 0));
}

static bool any_span_holds(const struct affected *affected, const struct point *point)
{
    for (size_t i = 0; i < affected->spans.count; i++)
        if (!is_readable(point) || span_holds(&affected->spans.items[i], point))
            return true;
    return false;
}

static bool is_list(struct str value)
{
    return !value.len || str_is(value, "null") || scan_is_array(value);
}

static struct point *new_point(struct arena *arena, const struct affected *affected, struct str value,
                               struct err *err)
{
    struct str text;
    struct point *point = ARENA_NEW(arena, struct point, 1, err);
    if (!point || !scan_text(arena, value, &text, err) ||
        !(scan_is_string(value) || err_set(err, ERR_INVALID, "a version is not a string")))
        return NULL;
    read_point(affected, text, point);
    return point;
}

/* Records about npm's packages do write "1.2" for 1.2.0. */
static void complete_short_version(struct point *point)
{
    struct semver_pattern pattern;
    if (!is_readable(point) && semver_pattern_parse(point->text, true, &pattern) && pattern.fixed > 0) {
        point->semver = pattern.lowest;
        point->is_semver = true;
    }
}

static void raise_limit(struct osv_range *range, const struct point *limit)
{
    if (!range->has_limit || !limit || (range->limit && compare(limit, range->limit, range->by_semver) > 0))
        range->limit = limit;
    range->has_limit = true;
}

/* A bound that cannot be read bounds nothing. */
static bool add_event(struct arena *arena, struct affected *affected, enum event_kind kind, struct str value,
                      struct osv_range *range, struct err *err)
{
    struct point *point = new_point(arena, affected, value, err);
    if (!point)
        return false;
    if (!affected->is_python)
        complete_short_version(point);
    bool is_infinite = (kind == EVENT_INTRODUCED && str_is(point->text, "0")) ||
                       (kind == EVENT_LIMIT && str_is(point->text, "*"));
    range->has_unreadable |= !is_infinite && !is_readable(point);
    struct event event = { kind, is_infinite || !is_readable(point) ? NULL : point };
    if (kind == EVENT_LIMIT) {
        raise_limit(range, event.point);
        return true;
    }
    if (kind == EVENT_FIXED && !LIST_PUSH(arena, &affected->fixes, point, err))
        return false;
    return (!event.point && kind != EVENT_INTRODUCED) || LIST_PUSH(arena, &range->events, event, err);
}

static bool read_events(struct arena *arena, struct affected *affected, struct str events,
                        struct osv_range *range, struct err *err)
{
    static const char *const names[EVENT_KINDS] = { "introduced", "fixed", "last_affected", "limit" };
    if (!scan_is_array(events))
        return err_set(err, ERR_INVALID, "a range has no list of events");
    struct scan scan = scan_array(events);
    for (struct str event; scan_item(&scan, &event);) {
        if (!scan_is_object(event))
            return err_set(err, ERR_INVALID, "an event is not an object");
        for (enum event_kind kind = 0; kind < EVENT_KINDS; kind++) {
            struct str value = scan_get(event, names[kind]);
            if (value.len && !add_event(arena, affected, kind, value, range, err))
                return false;
        }
    }
    return true;
}

static bool add_span(struct arena *arena, struct affected *affected, const struct osv_range *range,
                     struct span span, struct err *err)
{
    span.by_semver = range->by_semver;
    if (range->limit && (!span.high || compare(range->limit, span.high, span.by_semver) <= 0)) {
        span.high = range->limit;
        span.includes_high = false;
    }
    return (span.low && !span_holds(&span, span.low)) || LIST_PUSH(arena, &affected->spans, span, err);
}

/* Events at one version are weighed together, so that their order in the record does not matter: a fix and
 * an introduction there join two spans, or else make an empty one. */
static bool add_spans(struct arena *arena, struct affected *affected, struct osv_range *range,
                      struct err *err)
{
    struct event *events = range->events.items;
    size_t count = range->events.count;
    if (count)
        qsort_r(events, count, sizeof *events, compare_events, range);
    const struct point *low = NULL;
    bool is_open = false;
    for (size_t first = 0, next = 0; first < count; first = next) {
        size_t tally[EVENT_KINDS] = { 0 };
        for (; next < count && compare_events(&events[first], &events[next], range) == 0; next++)
            tally[events[next].kind]++;
        size_t starts = tally[EVENT_INTRODUCED], ends = tally[EVENT_FIXED] + tally[EVENT_LAST_AFFECTED];
        if (!is_open && !starts)
            continue;
        if (!is_open)
            low = events[first].point;
        is_open = starts + is_open > ends;
        struct span span = { low, events[first].point, .includes_high = !tally[EVENT_FIXED] };
        if (!is_open && !add_span(arena, affected, range, span, err))
            return false;
    }
    return !is_open || add_span(arena, affected, range, (struct span){ .low = low }, err);
}

/* Where the entry lists its versions, they stand in for a range that cannot be read. */
static bool read_range(struct arena *arena, struct affected *affected, struct str value, bool has_list,
                       struct err *err)
{
    struct str type;
    if (!scan_text(arena, scan_get(value, "type"), &type, err))
        return false;
    if (str_is(type, "GIT"))
        return true;
    struct osv_range range = { .by_semver = str_is(type, "SEMVER") };
    if (!range.by_semver && !str_is(type, "ECOSYSTEM"))
        return err_set(err, ERR_INVALID, "a range's type is not SEMVER, ECOSYSTEM or GIT");
    affected->needs_semver |= range.by_semver;
    return read_events(arena, affected, scan_get(value, "events"), &range, err) &&
           ((range.has_unreadable && has_list) || add_spans(arena, affected, &range, err));
}

static bool read_ranges(struct arena *arena, struct affected *affected, struct str entry, struct err *err)
{
    struct str versions = scan_get(entry, "versions"), ranges = scan_get(entry, "ranges"), item;
    if (!is_list(versions) || !is_list(ranges))
        return err_set(err, ERR_INVALID, "`%s` is not a list", is_list(ranges) ? "versions" : "ranges");
    struct scan scan = scan_array(versions);
    bool has_list = scan_item(&scan, &item);
    for (scan = scan_array(ranges); scan_item(&scan, &item);)
        if (!read_range(arena, affected, item, has_list, err))
            return false;
    return true;
}

/* Most lists only spell out the ranges, and then nothing of them is kept. */
static bool read_versions(struct arena *arena, struct affected *affected, struct str entry, struct err *err)
{
    struct scan scan = scan_array(scan_get(entry, "versions"));
    for (struct str value, text; scan_item(&scan, &value);) {
        struct point point;
        if (!scan_text(arena, value, &text, err))
            return false;
        read_point(affected, text, &point);
        if (scan_is_string(value) && any_span_holds(affected, &point))
            continue;
        struct point *kept = new_point(arena, affected, value, err);
        if (!kept || !LIST_PUSH(arena, &affected->listed, kept, err))
            return false;
        if (!affected->is_python)
            complete_short_version(kept);
    }
    return true;
}

const struct affected *affected_read(struct arena *arena, const struct dialect *dialect, struct str entries,
                                     struct err *err)
{
    struct affected *affected = ARENA_NEW(arena, struct affected, 1, err);
    if (!affected)
        return NULL;
    affected->is_python = dialect == &dialect_pypi;
    affected->needs_semver = !affected->is_python;
    struct str entry;
    for (struct scan scan = scan_array(entries); scan_item(&scan, &entry);)
        if (!read_ranges(arena, affected, entry, err))
            return NULL;
    if (affected->spans.count > AFFECTED_SPANS_MAX) {
        err_set(err, ERR_TOO_BIG, "it has over %d ranges for one package", AFFECTED_SPANS_MAX);
        return NULL;
    }
    for (struct scan scan = scan_array(entries); scan_item(&scan, &entry);)
        if (!read_versions(arena, affected, entry, err))
            return NULL;
    if (affected->listed.count)
        qsort(affected->listed.items, affected->listed.count, sizeof(void *), compare_listed);
    return affected;
}

/* Callers hold one version to hundreds of records in a row, and reading it is most of the work. The result
 * lasts until the thread's next call. */
static const struct point *recall_point(const struct affected *affected, struct str version)
{
    static _Thread_local struct {
        char text[RECALLED_TEXT_MAX];
        bool is_python, needs_semver;
        struct point point;
    } last;
    if (last.point.text.ptr == last.text && last.is_python == affected->is_python &&
        last.needs_semver == affected->needs_semver && str_eq(last.point.text, version))
        return &last.point;
    if (version.len && version.len <= sizeof last.text)
        version.ptr = memcpy(last.text, version.ptr, version.len);
    last.is_python = affected->is_python;
    last.needs_semver = affected->needs_semver;
    read_point(affected, version, &last.point);
    return &last.point;
}

static bool has_exactly(const struct affected *affected, struct str version)
{
    const struct point *point = recall_point(affected, version);
    return any_span_holds(affected, point) ||
           (affected->listed.count &&
            bsearch(&point, affected->listed.items, affected->listed.count, sizeof(void *), compare_listed));
}

/* Python's 1.0+cpu is a build of 1.0. */
bool affected_has(const struct affected *affected, struct str version)
{
    struct str public = str_before(version, '+');
    return has_exactly(affected, version) ||
           (affected->is_python && public.len < version.len && has_exactly(affected, public));
}

bool affected_has_all(const struct affected *affected)
{
    for (size_t i = 0; i < affected->spans.count; i++)
        if (!affected->spans.items[i].low && !affected->spans.items[i].high)
            return true;
    return false;
}

bool affected_has_fix(const struct affected *affected, struct str version)
{
    const struct point *point = recall_point(affected, version);
    for (size_t i = 0; i < affected->fixes.count; i++)
        if (compare(affected->fixes.items[i], point, false) == 0)
            return true;
    return false;
}

static void add_bound(struct buf *buf, const char *sign, const struct point *point)
{
    buf_adds(buf, sign);
    if (point->is_semver && !point->is_pep440)
        buf_add_semver(buf, &point->semver);
    else
        buf_add(buf, point->text);
}

static void add_span_text(struct buf *buf, const struct span *span)
{
    if (!span->low && !span->high)
        buf_addc(buf, '*');
    if (span->low)
        add_bound(buf, ">=", span->low);
    if (span->low && span->high)
        buf_addc(buf, ' ');
    if (span->high)
        add_bound(buf, span->includes_high ? "<=" : "<", span->high);
}

void buf_add_affected(struct buf *buf, const struct affected *affected)
{
    const char *separator = "";
    for (size_t i = 0; i < affected->spans.count; i++, separator = " || ") {
        buf_adds(buf, separator);
        add_span_text(buf, &affected->spans.items[i]);
    }
    for (size_t i = 0; i < affected->listed.count; i++, separator = " || ")
        add_bound(buf, separator, affected->listed.items[i]);
    if (!*separator)
        buf_adds(buf, "<0.0.0-0"); /* to npm, the empty range is every version */
}
