/* The stored rows are summed under a hash with a random key, and mark the entries that they name. A marked
 * entry takes its own row off the sum, which must end at zero. One that is not marked must be a repeat, which
 * only a look-up can show. */
#include "audit/arrivals_check.h"

#include "audit/arrival_facts.h"
#include "base/map.h"
#include "base/recent.h"

#define KNOWN_DEBUTS_MAX 1500000
#define KNOWN_ARRIVALS_MAX 100000
#define MARKS_A_WORD 32 /* entries, with two marks each */

struct arrivals_check {
    struct db *db;
    int64_t extent;
    uint64_t sum;
    uint64_t *marks;
    /* Keys whose first entry is behind us; apart, or the many arrivals would crowd out the debuts. */
    struct recent known_debuts, known_arrivals;
};

/* Multiplying and folding keep a sum of these from being linear in their parts. */
static uint64_t blend(uint64_t hash, uint64_t part)
{
    for (int round = 0; round < 2; round++) {
        hash = (hash ^ part) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
        part = 0;
    }
    return hash;
}

static uint64_t hash_key(const struct arrival_row *row)
{
    return blend(blend(blend(0, map_hash(row->package)), map_hash(row->sandbox)), (uint64_t)row->file);
}

static uint64_t hash_mention(const struct mention_row *row)
{
    const uint64_t parts[] = {
        map_hash(row->target), map_hash(row->detail),   map_hash(row->package), row->kind,
        (uint64_t)row->debut,  (uint64_t)row->position, (uint64_t)row->file,
    };
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT(parts); i++)
        hash = blend(hash, parts[i]);
    return hash;
}

static uint64_t mark_of(const struct arrival_row *row)
{
    return (uint64_t)(row->sandbox.len ? 1 : 2) << 2 * (row->index % MARKS_A_WORD);
}

static bool sum_arrivals(struct arrivals_check *check, struct err *err)
{
    AUTO(rows_close) struct rows rows = arrival_rows_select_all(check->db);
    for (struct arrival_row row; arrival_rows_next(&rows, &row);) {
        check->sum += blend(hash_key(&row), (uint64_t)row.index);
        if (row.index >= 0 && row.index < check->extent)
            check->marks[row.index / MARKS_A_WORD] |= mark_of(&row);
    }
    return rows_ok(&rows, err);
}

static bool sum_mentions(struct arrivals_check *check, struct err *err)
{
    AUTO(rows_close) struct rows rows = mention_rows_select_all(check->db);
    for (struct mention_row row; mention_rows_next(&rows, &row);)
        check->sum += hash_mention(&row);
    return rows_ok(&rows, err);
}

struct arrivals_check *arrivals_check_begin(struct db *db, struct arena *arena, struct err *err)
{
    struct arrivals_check *check = ARENA_NEW(arena, struct arrivals_check, 1, err);
    int64_t indexed, logged;
    if (!check || !arrival_rows_extent(db, &indexed, &logged, err))
        return NULL;
    check->db = db;
    check->extent = MAX(MIN(indexed, logged), 0);
    check->sum = indexed != check->extent; /* reported last, since damage to the log itself says more */
    bool ok =
        (check->marks = ARENA_NEW(arena, uint64_t, (size_t)check->extent / MARKS_A_WORD + 1, err)) &&
        recent_start(&check->known_debuts, arena, (size_t)MIN(check->extent, KNOWN_DEBUTS_MAX), err) &&
        recent_start(&check->known_arrivals, arena, (size_t)MIN(check->extent, KNOWN_ARRIVALS_MAX), err) &&
        sum_arrivals(check, err) && sum_mentions(check, err);
    return ok ? check : NULL;
}

static bool is_marked(const struct arrivals_check *check, const struct arrival_row *row)
{
    return check->marks[row->index / MARKS_A_WORD] & mark_of(row);
}

/* A repeat without an earlier row spoils the sum. */
static bool check_row(struct arrivals_check *check, const struct arrival_row *row, struct err *err)
{
    uint64_t key = hash_key(row);
    bool is_known = recent_meet(row->sandbox.len ? &check->known_arrivals : &check->known_debuts, key);
    int64_t first = -1;
    if (is_marked(check, row))
        check->sum -= blend(key, (uint64_t)row->index);
    else if (!is_known && !arrival_rows_find(check->db, row, &first, err))
        return false;
    check->sum += first >= row->index ? key : 0;
    return true;
}

static bool subtract_mentions(struct arrivals_check *check, const struct arrival_facts *facts,
                              struct err *err)
{
    AUTO(arena_free) struct arena *scratch = arena_new(MENTIONS_MEMORY_MAX, err);
    mention_list mentions = { 0 };
    if (!scratch || !arrival_mentions(check->db, scratch, facts, &mentions, err))
        return false;
    for (size_t i = 0; i < mentions.count; i++)
        check->sum -= hash_mention(&mentions.items[i]);
    return true;
}

bool arrivals_check_entry(struct arrivals_check *check, const struct log_row *row, struct err *err)
{
    struct arrival_facts facts;
    if (row->index < 0 || row->index >= check->extent || !arrival_facts_of(row, &facts))
        return true;
    return check_row(check, &facts.arrival, err) && check_row(check, &facts.debut, err) &&
           (!is_marked(check, &facts.debut) || subtract_mentions(check, &facts, err));
}

bool arrivals_check_end(const struct arrivals_check *check, struct err *err)
{
    return check->sum == 0 ||
           err_set(err, ERR_MISMATCH,
                   "the index of deliveries, which `who` reads, is not as the entries say");
}
