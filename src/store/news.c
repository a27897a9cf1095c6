#include "store/news.h"

#include "base/diag.h"
#include "store/parts.h"
#include "store/shared_files.h"

#define EAR_PART ((struct db_part){ "news", .patience_ms = 3 * SECOND_MS })
#define RETRY_MS 100

static void move_counter(struct counters *counters, enum news news)
{
    if (news == NEWS_OF_SANDBOXES)
        counters->sandbox_generation++;
    else if (news == NEWS_OF_PACKAGES)
        counters->cache_generation++;
    else
        counters->policy_generation++;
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
    /* So that gates on this folder do not hear it twice. If an edition is missing between, they must. */
    atomic_compare_exchange_strong(&store->counters->editions[news], &(int64_t){ edition - 1 }, edition);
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

static bool ask(struct store *store, struct err *err)
{
    struct ear *ear = &store->ear;
    int64_t editions[NEWS_COUNT] = { 0 };
    if ((!ear->db && !(ear->db = db_connect(store->url, EAR_PART, err))) ||
        !read_editions(ear->db, editions, err))
        return false;
    for (enum news news = NO_NEWS + 1; news < NEWS_COUNT; news++) {
        if (store->counters->editions[news] == editions[news])
            continue;
        if (news == NEWS_OF_POLICY && !shared_files_fetch(store, ear->db, err))
            return false;
        move_counter(store->counters, news);
        store->counters->editions[news] = editions[news];
    }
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
