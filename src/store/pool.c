#include "store/pool.h"

#include "base/thread.h"

static struct db *open_another(const struct pool *pool, struct err *err)
{
    return pool->url ? db_connect(pool->url, pool->part, err) : db_open(pool->path, err);
}

struct loan pool_borrow(struct pool *pool, struct err *err)
{
    LOCK(&pool->mutex);
    while (pool->lent_count == pool->size)
        pthread_cond_wait(&pool->returned, &pool->mutex);
    struct db *db = pool->idle_count ? pool->idle[--pool->idle_count] : open_another(pool, err);
    pool->lent_count += db != NULL;
    return (struct loan){ pool, db };
}

void store_return_p(struct loan *loan)
{
    if (!loan->db)
        return;
    db_rollback(loan->db);
    struct pool *pool = loan->pool;
    LOCK(&pool->mutex);
    pool->idle[pool->idle_count++] = TAKE(loan->db);
    pool->lent_count--;
    pthread_cond_signal(&pool->returned);
}

void pool_forget_moved(struct pool *pool)
{
    LOCK(&pool->mutex);
    while (pool->idle_count && db_has_moved(pool->idle[pool->idle_count - 1]))
        db_close(pool->idle[--pool->idle_count]);
}

void pool_close(struct pool *pool)
{
    while (pool->idle_count)
        db_close(pool->idle[--pool->idle_count]);
}

const char *pool_name(const struct pool *pool)
{
    return pool->url ? "the store in PostgreSQL" : pool->path;
}
