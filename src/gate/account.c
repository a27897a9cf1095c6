#include "gate/account.h"

#include "base/clock.h"
#include "base/units.h"

#include <inttypes.h>
#include <stdlib.h>

#define CHECKS_MAX 4 /* half of the gate's */
#define LOGGED_REFUSAL_BURST 10
#define LOGGED_REFUSAL_COST_MS MINUTE_MS
#define CROWDED_WAIT_MS SECOND_MS
#define WAIT_MAX_MS (3650 * DAY_MS)

static void destroy(struct sponsor *sponsor)
{
    struct account *account = CONTAINER_OF(sponsor, struct account, sponsor);
    void *name;
    for (size_t at = 0; (name = map_next(&account->unknown_names, &at));)
        free(name);
    map_clear(&account->unknown_names);
    sem_destroy(&account->checks);
    free(account);
}

struct account *account_new(int64_t window_ms, int64_t now_ms, struct err *err)
{
    struct account *account = malloc(sizeof *account);
    if (!account) {
        err_no_memory(err);
        return NULL;
    }
    *account = (struct account){
        .sponsor = { .owners = 1, .destroy = destroy },
        .window_ms = window_ms,
        .drained_ms = now_ms,
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .name_settled = PTHREAD_COND_INITIALIZER,
    };
    sem_init(&account->checks, 0, CHECKS_MAX);
    return account;
}

void account_set_limits(struct account *account, struct quotas quotas)
{
    for (enum quota quota = 0; quota < QUOTA_COUNT; quota++)
        account->limits[quota] = quotas.limits[quota];
}

struct account *account_current(void)
{
    struct sponsor *sponsor = sponsor_current();
    return sponsor ? CONTAINER_OF(sponsor, struct account, sponsor) : NULL;
}

bool account_is_blank(struct account *account)
{
    for (enum quota quota = 0; quota < QUOTA_RATE_COUNT; quota++)
        if (account->used[quota])
            return false;
    LOCK(&account->mutex);
    return !account->unknown_names.count && account->sponsor.owners == 1;
}

static bool refuse_rate(const struct account *account, enum quota quota, int64_t used, struct err *err)
{
    int64_t limit = account->limits[quota];
    struct buf allowance = BUF_ON_STACK(128);
    if (quota_is_size(quota))
        buf_adds(&allowance, size_text(limit).text);
    else
        buf_add_int(&allowance, limit);
    int64_t wait_ms = 0;
    if (account->window_ms && limit) {
        buf_addf(&allowance, " in %s", duration_text(account->window_ms).text);
        double exact_ms = (double)MAX(used - limit + 1, 1) / (double)limit * (double)account->window_ms;
        wait_ms = (int64_t)MIN(exact_ms, (double)WAIT_MAX_MS) + 1;
    }
    return err_quota(err, wait_ms, "this sandbox has used up its quota of %s, %s", quota_name(quota),
                     allowance.ptr);
}

bool account_check(struct account *account, enum quota quota, struct err *err)
{
    int64_t used = account->used[quota];
    return used < account->limits[quota] || refuse_rate(account, quota, used, err);
}

bool account_spend(struct account *account, enum quota quota, int64_t amount, struct err *err)
{
    int64_t used = account->used[quota];
    while (used < account->limits[quota])
        if (atomic_compare_exchange_weak(&account->used[quota], &used, used + amount))
            return true;
    return refuse_rate(account, quota, used, err);
}

void account_add(struct account *account, enum quota quota, int64_t amount)
{
    account->used[quota] += amount;
}

/* A refund that crosses this may leave a use below zero, until the next time. */
void account_let_time_pass(struct account *account, int64_t now_ms)
{
    double windows =
        account->window_ms ? (double)(now_ms - account->drained_ms) / (double)account->window_ms : 0;
    account->drained_ms = now_ms;
    for (enum quota quota = 0; quota < QUOTA_RATE_COUNT; quota++) {
        int64_t used = account->used[quota];
        double due = account->undrained[quota] + MAX(windows, 0) * (double)account->limits[quota];
        int64_t drained = due < (double)used ? (int64_t)due : used;
        account->undrained[quota] = drained < used ? due - (double)drained : 0;
        account->used[quota] -= drained;
    }
}

bool account_start_request(struct account *account, struct err *err)
{
    int64_t limit = account->limits[QUOTA_CONNECTIONS];
    if (account->requests > limit)
        return err_quota(
            err, limit ? CROWDED_WAIT_MS : 0,
            "this sandbox has too many requests in progress for its quota of connections, %" PRId64, limit);
    return account_check(account, QUOTA_BYTES, err) && account_spend(account, QUOTA_REQUESTS, 1, err);
}

bool account_may_log_refusal(struct account *account, int64_t now_ms)
{
    LOCK(&account->mutex);
    if (account->refusals_paid_ms - now_ms > (LOGGED_REFUSAL_BURST - 1) * LOGGED_REFUSAL_COST_MS)
        return false;
    account->refusals_paid_ms = MAX(account->refusals_paid_ms, now_ms) + LOGGED_REFUSAL_COST_MS;
    return true;
}

static bool has_no_room_for(const struct account *account, const struct sha256 *name)
{
    return !map_get(&account->unknown_names, sha256_bytes(name)) &&
           (int64_t)account->unknown_names.count >= account->limits[QUOTA_UNKNOWN_NAMES];
}

static bool add_name(struct map *names, const struct sha256 *name, struct err *err)
{
    struct sha256 *kept = malloc(sizeof *kept);
    if (!kept)
        return err_no_memory(err);
    *kept = *name;
    if (map_put(names, sha256_bytes(kept), kept, err))
        return true;
    free(kept);
    return false;
}

bool account_claim_name(struct account *account, const struct sha256 *name, struct err *err)
{
    LOCK(&account->mutex);
    while (has_no_room_for(account, name) && account->names_in_doubt)
        pthread_cond_wait(&account->name_settled, &account->mutex);
    if (has_no_room_for(account, name))
        return err_quota(err, 0,
                         "this sandbox has used up its quota of unknown_names, %" PRId64
                         ", so it gets only packages that the gate knows already",
                         (int64_t)account->limits[QUOTA_UNKNOWN_NAMES]);
    if (!map_get(&account->unknown_names, sha256_bytes(name)) &&
        !add_name(&account->unknown_names, name, err))
        return false;
    account->names_in_doubt++;
    return true;
}

void account_settle_name(struct account *account, const struct sha256 *name, bool exists)
{
    LOCK(&account->mutex);
    if (exists)
        free(map_remove(&account->unknown_names, sha256_bytes(name)));
    account->names_in_doubt--;
    pthread_cond_broadcast(&account->name_settled);
}

bool influx_begin(struct influx *influx, struct err *err)
{
    return !influx->account ||
           (sponsor_check(err) && account_check(influx->account, QUOTA_FETCHED_BYTES, err));
}

/* A file that has begun is not cut for the rate, or a large one would use up each window and never arrive. */
bool influx_add(void *context, int64_t size, struct err *err)
{
    struct influx *influx = context;
    struct account *account = influx->account;
    if (!account)
        return true;
    int64_t limit = account->limits[QUOTA_FETCHED_BYTES], room = MIN(influx->room, limit);
    influx->size += size;
    account_add(account, QUOTA_FETCHED_BYTES, size);
    return atomic_fetch_add(&account->arriving_bytes, size) + size <= room ||
           err_quota(err, influx->size > room || (!account->window_ms && room == limit) ? 0 : CROWDED_WAIT_MS,
                     "the files that are being fetched for this sandbox are over its quota of %s at once",
                     size_text(room).text);
}

void influx_end_p(struct influx *influx)
{
    if (influx->account)
        influx->account->arriving_bytes -= influx->size;
}
