#include "admin/throttle.h"

#include "base/diag.h"
#include "base/map.h"
#include "base/recent.h"
#include "base/thread.h"

#define SLOTS 4096
#define TOKENS_REMEMBERED 1024
#define REFILL_MS (THROTTLE_REFILL_S * SECOND_MS)
#define IPV6_SITE_BITS 64 /* one machine has all of these addresses to choose from */

struct throttle {
    pthread_mutex_t mutex;
    int64_t full_at_ms[SLOTS]; /* when the allowance is whole again */
    struct recent wrong_tokens;
    int64_t quiet_until_ms;
};

struct throttle *throttle_new(struct arena *arena, struct err *err)
{
    struct throttle *throttle = ARENA_NEW(arena, struct throttle, 1, err);
    if (!throttle || !recent_start(&throttle->wrong_tokens, arena, TOKENS_REMEMBERED, err))
        return NULL;
    pthread_mutex_init(&throttle->mutex, NULL);
    return throttle;
}

static int64_t *slot_of(struct throttle *throttle, struct ip address)
{
    struct ip party = ip_is_v4(address) ? address : ip_range_around(address, IPV6_SITE_BITS).first;
    return &throttle
                ->full_at_ms[map_hash((struct str){ (const char *)party.bytes, sizeof party.bytes }) % SLOTS];
}

static bool is_spent(int64_t full_at_ms, int64_t now_ms)
{
    return full_at_ms - now_ms > (THROTTLE_ALLOWANCE - 1) * REFILL_MS;
}

bool throttle_is_spent(struct throttle *throttle, struct ip address, int64_t now_ms)
{
    LOCK(&throttle->mutex);
    return is_spent(*slot_of(throttle, address), now_ms);
}

void throttle_charge(struct throttle *throttle, struct ip address, int64_t now_ms)
{
    LOCK(&throttle->mutex);
    int64_t *full_at_ms = slot_of(throttle, address);
    *full_at_ms = MIN(MAX(*full_at_ms, now_ms) + REFILL_MS, now_ms + THROTTLE_ALLOWANCE * REFILL_MS);
    if (!is_spent(*full_at_ms, now_ms) || now_ms < throttle->quiet_until_ms)
        return;
    throttle->quiet_until_ms = now_ms + MINUTE_MS;
    DIAG(DIAG_WARNING, "wrong-admin-tokens", { "address", str_from(ip_text(address).text) });
}

bool throttle_has_met(struct throttle *throttle, struct str token)
{
    LOCK(&throttle->mutex);
    return recent_meet(&throttle->wrong_tokens, map_hash(token));
}
