#include "audit/arrivals.h"

#include "base/buf.h"

#include <inttypes.h>
#include <unistd.h>

#define SEEN_MAX 1024
#define CATCH_UP_ENTRIES 2000
#define CATCH_UP_MEMORY_MAX (16 * MIB)
#define CATCH_UP_PAUSE_US 1000

bool indexer_begin(struct indexer *indexer, struct db *db, struct arena *arena, struct err *err)
{
    *indexer = (struct indexer){ .db = db, .arena = arena, .seen.arena = arena };
    if (!arrival_rows_extent(db, &indexer->extent_before, &indexer->logged_before, err))
        return false;
    indexer->extent = indexer->extent_before;
    return true;
}

static bool has_had_debut(struct indexer *indexer, const struct arrival_row *debut, bool *out,
                          struct err *err)
{
    uint64_t key = map_hash(debut->package) + (uint64_t)debut->file;
    int64_t first;
    *out = indexer->debuts && recent_has(indexer->debuts, key);
    if (*out)
        return true;
    if (!arrival_rows_find(indexer->db, debut, &first, err))
        return false;
    *out = first != ARRIVAL_NONE;
    if (*out && indexer->debuts && first < indexer->extent_before) /* this transaction may yet fail */
        recent_meet(indexer->debuts, key);
    return true;
}

static bool add_debut(struct db *db, const struct arrival_facts *facts, struct err *err)
{
    AUTO(arena_free) struct arena *scratch = arena_new(MENTIONS_MEMORY_MAX, err);
    mention_list mentions = { 0 };
    if (!scratch || !arrival_mentions(db, scratch, facts, &mentions, err))
        return false;
    for (size_t i = 0; i < mentions.count; i++)
        if (!mention_rows_insert(db, &mentions.items[i], err))
            return false;
    return arrival_rows_insert(db, &facts->debut, err);
}

/* Forgetting a key costs no more than a query. */
static void remember(struct indexer *indexer, struct str key)
{
    struct err ignored;
    if (indexer->seen.count < SEEN_MAX && arena_copy(indexer->arena, key, &key, &ignored))
        (void)!map_put(&indexer->seen, key, indexer, &ignored);
}

static bool add_delivery(struct indexer *indexer, const struct arrival_facts *facts, struct err *err)
{
    struct buf key = BUF_ON_STACK(KIB);
    buf_add(&key, (struct str){ (const char *)&facts->debut.file, sizeof facts->debut.file });
    buf_add(&key, facts->arrival.package);
    buf_addc(&key, ' ');
    buf_add(&key, facts->arrival.sandbox);
    if (!key.failure && map_get(&indexer->seen, buf_text(&key)))
        return true;
    bool is_known = false;
    if (!has_had_debut(indexer, &facts->debut, &is_known, err) ||
        (!is_known && !add_debut(indexer->db, facts, err)) ||
        !arrival_rows_insert(indexer->db, &facts->arrival, err))
        return false;
    if (!key.failure)
        remember(indexer, buf_text(&key));
    return true;
}

static bool add_entry(struct indexer *indexer, const struct log_row *row, struct err *err)
{
    struct arrival_facts facts;
    if (arrival_facts_of(row, &facts) && !add_delivery(indexer, &facts, err))
        return err_wrap(err, "index entry %" PRId64, row->index);
    indexer->extent++;
    return true;
}

bool indexer_add(struct indexer *indexer, const struct log_row *row, struct err *err)
{
    return row->index != indexer->extent || add_entry(indexer, row, err) || err->kind != ERR_SYSTEM;
}

bool indexer_finish(struct indexer *indexer, struct err *err)
{
    return indexer->extent == indexer->extent_before ||
           arrival_rows_set_extent(indexer->db, indexer->extent, err);
}

static bool add_next_entries(struct indexer *indexer, struct err *err)
{
    AUTO(rows_close)
    struct rows rows = log_rows_select(indexer->db, STR_NONE, indexer->extent - 1, CATCH_UP_ENTRIES);
    for (struct log_row row; log_rows_next(&rows, &row);) {
        if (row.index != indexer->extent)
            return err_set(err, ERR_MISMATCH, "entry %" PRId64 " is missing", indexer->extent);
        if (!add_entry(indexer, &row, err))
            return false;
    }
    return rows_ok(&rows, err);
}

static bool index_batch(struct store *store, int64_t *left, struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(store, err);
    int64_t indexed, logged;
    if (!loan.db || !arrival_rows_extent(loan.db, &indexed, &logged, err))
        return false;
    if (indexed > logged || indexed < 0)
        return err_set(err, ERR_MISMATCH, "the index of deliveries is not of this log");
    *left = logged - indexed;
    if (!*left)
        return true;

    usleep(CATCH_UP_PAUSE_US); /* a log writer that waits for the lock gets its turn between two batches */
    AUTO(arena_free) struct arena *arena = arena_new(CATCH_UP_MEMORY_MAX, err);
    struct indexer indexer;
    if (!arena || !db_begin(loan.db, err) || !indexer_begin(&indexer, loan.db, arena, err) ||
        !add_next_entries(&indexer, err) || !indexer_finish(&indexer, err) || !db_commit(loan.db, err))
        return false;
    *left = indexer.logged_before - indexer.extent;
    return true;
}

bool arrivals_complete(struct store *store, const struct catch_up_observer *observer, struct err *err)
{
    for (int64_t left = 0; index_batch(store, &left, err);) {
        if (!left)
            return true;
        if (!observer->proceed(observer->context, left, err))
            break;
    }
    return false;
}
