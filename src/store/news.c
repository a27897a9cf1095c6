#include "store/news.h"

#include "base/diag.h"
#include "store/parts.h"
#include "store/shared_files.h"

#define EAR_PART ((struct db_part){ "news", .patience_ms = 3 * SECOND_MS })
#define RETRY_MS 100
#define SILENCE_MS (2 * SECOND_MS) /* libpq counts the time for connecting in whole seconds */
#define SENTRY_AGE_MS SECOND_MS

static void move_counter(struct counters *counters, enum news news)
{
    if (news == NEWS_OF_SANDBOXES)
        counters->sandbox_generation++;
    else if (news == NEWS_OF_PACKAGES)
        counters->cache_generation++;
    else
        counters->policy_generation++;
}

/* The edition counts as heard only at the end, so that another process on the folder finishes what this one
 * could not. */
static bool heed(struct store *store, struct db *db, enum news news, int64_t edition, struct err *err)
{
    if (news == NEWS_OF_POLICY && !shared_files_fetch(store, db, err))
        return false;
    move_counter(store->counters, news);
    store->counters->editions[news] = edition;
    return true;
}

static bool add_edition(struct db *db, enum news news, int64_t *edition, struct err *err)
{
    AUTO(rows_close)
    struct rows rows = db_query(db,
                                "INSERT INTO news VALUES (?1, 1) ON CONFLICT (topic)"
                                " DO UPDATE SET edition = news.edition + 1 RETURNING edition",
                                DB_ARGS(INT_ARG(news)));
    if (!rows_first(&rows, err))
        return false;
    *edition = rows_int(&rows, 0);
    return true;
}

bool news_commit(struct store *store, struct db *db, enum news news, struct err *err)
{
    int64_t edition = 0;
    if (news == NO_NEWS)
        return db_commit(db, err);
    if ((store_is_shared(store) && !add_edition(db, news, &edition, err)) || !db_commit(db, err))
        return false;
    struct err unheeded;
    if (!store_is_shared(store) || !heed(store, db, news, edition, &unheeded))
        move_counter(store->counters, news);
    return true;
}

static bool read_editions(struct db *db, int64_t editions[static NEWS_COUNT], struct err *err)
{
    AUTO(rows_close) struct rows rows = db_query(db, "SELECT topic, edition FROM news", NULL);
    while (rows_next(&rows))
        if ((uint64_t)rows_int(&rows, 0) < NEWS_COUNT)
            editions[rows_int(&rows, 0)] = rows_int(&rows, 1);
    return rows_ok(&rows, err);
}

static bool ask_for_editions(struct store *store, int64_t editions[static NEWS_COUNT], struct err *err)
{
    struct ear *ear = &store->ear;
    int64_t sent_ms = monotonic_ms();
    bool ok = (ear->db || (ear->db = db_connect(store->url, EAR_PART, err))) &&
              read_editions(ear->db, editions, err);
    ear->asked_ms = monotonic_ms();
    ear->is_silent = !ok && ear->asked_ms - sent_ms >= SILENCE_MS;
    return ok;
}

/* It neither waits for the ear nor heeds the news, since its caller may hold the folder's lock. */
static bool is_silent(void *context, bool is_waiting)
{
    struct store *store = context;
    struct ear *ear = &store->ear;
    if ((is_waiting || ear->is_silent) && ear->asked_ms < monotonic_ms() - SENTRY_AGE_MS &&
        pthread_mutex_trylock(&ear->mutex) == 0) {
        ask_for_editions(store, (int64_t[NEWS_COUNT]){ 0 }, &(struct err){ 0 });
        pthread_mutex_unlock(&ear->mutex);
    }
    return ear->is_silent;
}

struct db_sentry news_sentry(struct store *store)
{
    return (struct db_sentry){ is_silent, store };
}

static bool ask(struct store *store, struct err *err)
{
    int64_t editions[NEWS_COUNT] = { 0 };
    if (!ask_for_editions(store, editions, err))
        return false;
    for (enum news news = NO_NEWS + 1; news < NEWS_COUNT; news++)
        if (store->counters->editions[news] != editions[news] &&
            !heed(store, store->ear.db, news, editions[news], err))
            return false;
    return true;
}

/* The cause is for the operator, and is told once. */
static void ask_and_note(struct store *store)
{
    struct ear *ear = &store->ear;
    int64_t sent_ms = monotonic_ms();
    struct err err;
    bool ok = ask(store, &err);
    if (!ok && !ear->failed_ms)
        DIAG(DIAG_ERROR, "store-lost", { "error", str_from(err.text) });
    if (ok && ear->failed_ms)
        DIAG(DIAG_INFO, "store-regained", { "hint", STR("deliveries go on") });
    ear->failed_ms = ok ? 0 : monotonic_ms();
    if (ok)
        ear->heard_ms = sent_ms;
}

/* Those who queue behind one query share its outcome. */
bool news_hear(struct store *store, int64_t age_ms, struct err *err)
{
    if (!store_is_shared(store))
        return true;
    struct ear *ear = &store->ear;
    int64_t now_ms = monotonic_ms();
    if (ear->heard_ms >= now_ms - age_ms && !ear->failed_ms)
        return true;
    LOCK(&ear->mutex);
    if (ear->failed_ms ? ear->failed_ms < now_ms - RETRY_MS : ear->heard_ms < now_ms - age_ms)
        ask_and_note(store);
    return !ear->failed_ms ||
           err_set(err, ERR_UNAVAILABLE, "the gate cannot reach its database, so nothing is delivered");
}
