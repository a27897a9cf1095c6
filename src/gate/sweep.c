#include "gate/sweep.h"

#include "advisory/mirror.h"
#include "audit/arrival_facts.h"
#include "store/meta.h"

#include <inttypes.h>

#define SWEEP_MEMORY_MAX (2048 * MIB)
#define NAME_MEMORY_MAX (256 * MIB)
#define NEWS_MAX 200000 /* entries; beyond that it is quicker to go through all names */

struct match {
    struct str advisory;
    struct indexed_release release;
};

struct sweep {
    struct arena *arena;
    struct store *store;
    const struct catch_up_observer *observer;
    struct str edition; /* of the mirror; empty without one */
    struct recall *recall;
    struct map seen; /* names and inspections */
    LIST(struct match) matches;
    int64_t from, to; /* the entries that it covers */
};

static bool read_edition(struct sweep *sweep, struct err *err)
{
    struct buf text = buf_start(sweep->arena, KIB);
    for (size_t i = 0; i < MIRROR_DIALECT_COUNT; i++) {
        struct mirror_state state;
        if (!mirror_state(sweep->store, mirror_dialects[i], &state, err))
            return false;
        if (state.records)
            buf_addf(&text, "%" PRId64 ",%" PRId64 ",%" PRId64 ";", state.records, state.newest_ms,
                     state.imported_ms);
    }
    return buf_finish(&text, &sweep->edition, err);
}

/* The bookmark is the edition, a space, and the size that the log had. */
static bool read_bookmark(struct sweep *sweep, struct err *err)
{
    struct str text, edition, size;
    if (!meta_get(sweep->recall->loan.db, sweep->arena, META_LAST_SWEEP, &text, err))
        return false;
    if (!str_cut(text, ' ', &edition, &size) || !str_eq(edition, sweep->edition) ||
        !str_to_int(size, &sweep->from) || sweep->from > sweep->to)
        sweep->from = 0;
    return true;
}

static bool write_bookmark(const struct sweep *sweep, struct err *err)
{
    struct str text;
    AUTO(store_return) struct loan loan = store_borrow(sweep->store, err);
    return loan.db &&
           arena_printf(sweep->arena, &text, err, STR_FMT " %" PRId64, STR_ARG(sweep->edition), sweep->to) &&
           db_begin(loan.db, err) && meta_set(loan.db, META_LAST_SWEEP, text, err) && db_commit(loan.db, err);
}

static bool match_releases(struct sweep *sweep, const struct advisory *advisory,
                           const indexed_release_list *releases, struct err *err)
{
    for (size_t i = 0; i < releases->count; i++) {
        struct match match = { .release = releases->items[i] };
        if (advisory_may_affect(advisory, &match.release) &&
            !(arena_copy(sweep->arena, advisory->id, &match.advisory, err) &&
              LIST_PUSH(sweep->arena, &sweep->matches, match, err)))
            return false;
    }
    return true;
}

static bool match_name(struct sweep *sweep, const struct indexed_release *any, struct err *err)
{
    AUTO(arena_free) struct arena *scratch = arena_new(NAME_MEMORY_MAX, err);
    advisory_list advisories = { 0 };
    indexed_release_list releases = { 0 };
    if (!scratch || !sweep->observer->proceed(sweep->observer->context, 0, err) ||
        !mirror_find(scratch, sweep->store, any->dialect, any->name, &advisories, err))
        return false;
    for (size_t i = 0; i < advisories.count; i++) {
        if (!advisories.items[i]->is_malware)
            continue;
        if ((!releases.count &&
             !recall_releases(sweep->recall, sweep->arena, any->dialect, any->name, &releases, err)) ||
            !match_releases(sweep, advisories.items[i], &releases, err))
            return false;
    }
    return true;
}

static bool match_all(struct sweep *sweep, struct err *err)
{
    struct indexed_release first = { 0 };
    while (recall_next_name(sweep->recall, sweep->arena, &first, err) &&
           (!first.key.len || match_name(sweep, &first, err)))
        if (!first.key.len)
            return true;
    return false;
}

static bool match_key(struct sweep *sweep, struct str key, struct err *err)
{
    struct indexed_release release;
    return map_get(&sweep->seen, str_before(key, '@')) ||
           (arena_copy(sweep->arena, key, &key, err) && release_of_key(sweep->arena, key, &release, err) &&
            map_put(&sweep->seen, release.stem, sweep, err) && match_name(sweep, &release, err));
}

static bool match_copies(struct sweep *sweep, const struct arrival_facts *facts, struct err *err)
{
    if (!facts->inspection.len || map_get(&sweep->seen, facts->inspection))
        return true;
    AUTO(arena_free) struct arena *scratch = arena_new(MENTIONS_MEMORY_MAX, err);
    mention_list mentions = { 0 };
    struct str digest;
    if (!scratch || !arena_copy(sweep->arena, facts->inspection, &digest, err) ||
        !map_put(&sweep->seen, digest, sweep, err) ||
        !arrival_mentions(sweep->recall->loan.db, scratch, facts, &mentions, err))
        return false;
    for (size_t i = 0; i < mentions.count; i++)
        if (mentions.items[i].kind == MENTION_BUNDLED && !match_key(sweep, mentions.items[i].target, err))
            return false;
    return true;
}

static bool match_news(struct sweep *sweep, struct err *err)
{
    AUTO(rows_close)
    struct rows rows = log_rows_select(sweep->recall->loan.db, STR_NONE, sweep->from - 1, LOG_NO_LIMIT);
    struct arrival_facts facts;
    for (struct log_row row; log_rows_next(&rows, &row);)
        if (arrival_facts_of(&row, &facts) &&
            !(match_key(sweep, facts.arrival.package, err) && match_copies(sweep, &facts, err)))
            return false;
    return rows_ok(&rows, err);
}

static bool find_matches(struct sweep *sweep, enum sweep_reach reach, struct err *err)
{
    AUTO(recall_end) struct recall recall = { 0 };
    if (!recall_begin(&recall, sweep->store, sweep->arena, sweep->observer, err))
        return false;
    sweep->recall = &recall;
    sweep->to = recall.log_size;
    bool ok = (reach == SWEEP_ALL || read_bookmark(sweep, err)) &&
              (sweep->from && sweep->to - sweep->from <= NEWS_MAX ? match_news : match_all)(sweep, err);
    sweep->recall = NULL;
    return ok;
}

/* The edition is read first, so an import that comes during the sweep leaves a bookmark that calls for
 * another. */
bool sweep_for_malware(struct audit *audit, enum sweep_reach reach, const struct catch_up_observer *observer,
                       struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(SWEEP_MEMORY_MAX, err);
    struct sweep sweep = { arena, audit_store(audit), observer, .seen.arena = arena };
    struct alert_memory memory = { .latest.arena = arena };
    if (!arena || !read_edition(&sweep, err))
        return false;
    if (!sweep.edition.len)
        return true;
    if (!find_matches(&sweep, reach, err))
        return false;
    for (size_t i = 0; i < sweep.matches.count; i++)
        if (!alerts_raise(audit, &memory, sweep.matches.items[i].advisory, &sweep.matches.items[i].release,
                          err))
            return false;
    return sweep.from == sweep.to || write_bookmark(&sweep, err);
}

void buf_add_alert(struct buf *text, const struct alert *alert)
{
    buf_addf(text,
             STR_FMT " says that " STR_FMT " is malware, and %" PRId64
                     " sandbox%s received it; run `sandgate who " STR_FMT "`",
             STR_ARG(alert->advisory), STR_ARG(alert->package), alert->count, alert->count == 1 ? "" : "es",
             STR_ARG(alert->advisory));
}
