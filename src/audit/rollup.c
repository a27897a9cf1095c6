#include "audit/rollup.h"

#include "audit/figures.h"
#include "audit/span.h"
#include "store/log_rows.h"

#include <inttypes.h>

#define BATCH_SPANS 32
#define BATCH_MEMORY_MAX (256 * MIB)

/* None count if the last is not of this log, as when a backup has taken the log's place. */
static bool count_spans(struct db *rollup, struct db *log, int64_t *out, struct err *err)
{
    AUTO(rows_close) struct rows spans = span_rows_select_last(rollup);
    struct span_row last;
    *out = 0;
    if (!span_rows_next(&spans, &last))
        return rows_ok(&spans, err);
    AUTO(rows_close)
    struct rows entries = log_rows_select_back(log, STR_NONE, (last.number + 1) * SPAN_ENTRIES, 1);
    struct log_row row;
    if (log_rows_next(&entries, &row) && str_eq(row.leaf, last.last_leaf))
        *out = last.number + 1;
    return rows_ok(&entries, err);
}

static bool advise(struct err *err)
{
    return err_wrap(err, "the rollup, which is made anew if it is deleted");
}

bool rollup_open(struct store *store, struct rollup *rollup, struct err *err)
{
    rollup->loan = store_borrow_rollup(store, STORE_EXISTING, err);
    if (!rollup->loan.db)
        return err->kind == ERR_NOT_FOUND || advise(err);
    AUTO(store_return) struct loan log = store_borrow(store, err);
    return log.db && ((db_begin_snapshot(rollup->loan.db, err) &&
                       count_spans(rollup->loan.db, log.db, &rollup->spans, err)) ||
                      advise(err));
}

void rollup_close_p(struct rollup *rollup)
{
    store_return_p(&rollup->loan);
}

struct batch {
    struct db *rollup, *log;
    struct figures figures;
    struct map facets;
};

static bool add_span(struct batch *batch, int64_t number, struct err *err)
{
    struct span span = SPAN_EMPTY;
    int64_t next = number * SPAN_ENTRIES;
    AUTO(rows_close) struct rows rows = log_rows_select(batch->log, STR_NONE, next - 1, SPAN_ENTRIES);
    for (struct log_row row; log_rows_next(&rows, &row) && row.index == next;) {
        struct gist gist = gist_of(row.entry);
        if (!span_add(&span, &batch->facets, row.kind, &gist, err) ||
            !figures_add(&batch->figures, row.kind, &gist, err))
            return false;
        if (++next % SPAN_ENTRIES == 0) {
            struct span_row whole = span_as_row(&span, number, row.leaf);
            return span_rows_insert(batch->rollup, &whole, err);
        }
    }
    return rows_ok(&rows, err) && err_set(err, ERR_MISMATCH, "entry %" PRId64 " is missing", next);
}

static bool add_spans(struct db *rollup, struct db *log, int64_t first, int64_t end, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(BATCH_MEMORY_MAX, err);
    struct batch batch = { rollup, log, .figures.sums.arena = arena, .facets.arena = arena };
    bool ok = arena && (first || rollup_rows_clear(rollup, err));
    for (int64_t number = first; ok && number < end; number++)
        ok = add_span(&batch, number, err);
    const struct figure_row *figure;
    for (size_t at = 0; ok && (figure = map_next(&batch.figures.sums, &at));)
        ok = figure_rows_add(rollup, figure, err);
    const struct facet_row *facet;
    for (size_t at = 0; ok && (facet = map_next(&batch.facets, &at));)
        ok = facet_rows_add(rollup, facet, err);
    return ok;
}

/* Without a lock, and without making a database for a log that is too short to need one. */
static bool find_work(struct store *store, int64_t *whole_spans, bool *is_behind, struct err *err)
{
    AUTO(rollup_close) struct rollup rollup = { 0 };
    if (!rollup_open(store, &rollup, err))
        return false;
    AUTO(store_return) struct loan log = store_borrow(store, err);
    int64_t size;
    if (!log.db || !log_rows_end(log.db, &size, err))
        return false;
    *whole_spans = size / SPAN_ENTRIES;
    *is_behind = rollup.spans < *whole_spans;
    return true;
}

static bool advance(struct store *store, bool *is_behind, struct err *err)
{
    int64_t whole_spans, first;
    if (!find_work(store, &whole_spans, is_behind, err))
        return false;
    if (!*is_behind)
        return true;
    AUTO(store_return) struct loan rollup = store_borrow_rollup(store, STORE_CREATE, err);
    if (!rollup.db || !db_begin(rollup.db, err))
        return false;
    AUTO(store_return) struct loan log = store_borrow(store, err);
    if (!log.db || !count_spans(rollup.db, log.db, &first, err))
        return false;
    *is_behind = first + BATCH_SPANS < whole_spans;
    return add_spans(rollup.db, log.db, first, MIN(first + BATCH_SPANS, whole_spans), err) &&
           db_commit(rollup.db, err);
}

bool rollup_advance(struct store *store, bool *is_behind, struct err *err)
{
    return advance(store, is_behind, err) ||
           (store_discard_damaged_rollup(store) && advance(store, is_behind, err));
}
