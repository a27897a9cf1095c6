#include "gate/regime.h"

#include "audit/events.h"
#include "base/diag.h"
#include "policy/orders.h"

#include <stdlib.h>

#define HORIZONS_KEPT 256

struct regime {
    struct gate *gate;

    pthread_mutex_t mutex;
    struct rulebook *rulebook; /* replaced under both mutexes */
    struct map mandates;       /* by key; owns a reference to each */
    int64_t next_serial;
    _Atomic int64_t first_serial; /* of the mandates that are current */
    _Atomic int64_t generations;

    pthread_mutex_t reload_mutex;
    _Atomic int64_t generation; /* of the counters, as last heeded */
    int64_t orders_revision;
    struct sha256 tried, polled; /* fingerprints */
    atomic_bool is_behind;
};

/* Both only grow. Listings in memory carry dates, so a change to those bears on verdicts too. */
static int64_t generation_now(const struct regime *regime)
{
    const struct counters *counters = store_counters(regime->gate->store);
    return counters->policy_generation + counters->cache_generation;
}

static bool log_profiles(struct gate *gate, const struct rulebook *rulebook, struct err *err)
{
    const profile_list *profiles = &rulebook->profiles;
    for (size_t i = 0; gate->config.audit && i < profiles->count; i++)
        if (!audit_policy(gate->config.audit, profiles->items[i].name, profiles->items[i].text, err))
            return false;
    return true;
}

struct regime *regime_new(struct gate *gate, struct err *err)
{
    struct rulebook *rulebook = gate->config.rulebook;
    if (!log_profiles(gate, rulebook, err))
        return NULL;
    struct regime *regime = malloc(sizeof *regime);
    if (!regime) {
        err_no_memory(err);
        return NULL;
    }
    *regime = (struct regime){
        .gate = gate,
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .rulebook = rulebook_hold(rulebook),
        .reload_mutex = PTHREAD_MUTEX_INITIALIZER,
        .generation = -1,
        .tried = rulebook->fingerprint,
    };
    return regime;
}

/* `rulebook` may be null, to keep the one in force. */
static void start_generation(struct regime *regime, struct rulebook *rulebook)
{
    AUTO(rulebook_release) struct rulebook *previous = NULL;
    LOCK(&regime->mutex);
    struct mandate *mandate;
    for (size_t at = 0; (mandate = map_next(&regime->mandates, &at));)
        mandate_release(mandate);
    map_clear(&regime->mandates);
    regime->first_serial = regime->next_serial;
    regime->generations++;
    if (rulebook) {
        previous = regime->rulebook;
        regime->rulebook = rulebook_hold(rulebook);
    }
}

void regime_free(struct regime *regime)
{
    if (!regime)
        return;
    start_generation(regime, NULL);
    rulebook_release(regime->rulebook);
    free(regime);
}

static void fall_behind(struct regime *regime, const struct err *err)
{
    DIAG(DIAG_ERROR, "policy-not-reloaded", { "error", str_from(err->text) },
         { "hint", STR("the last good policy stays in force") });
    regime->is_behind = true;
}

/* Nothing takes effect before it is in the log. What cannot be logged is tried again at the next poll. */
static void read_files(struct regime *regime)
{
    const struct rulebook_source *source = &regime->gate->config.rulebook_source;
    struct sha256 before = rulebook_fingerprint(source);
    struct err err;
    AUTO(rulebook_release) struct rulebook *rulebook = rulebook_load(source, &err);
    struct sha256 after = rulebook_fingerprint(source);
    if (!sha256_eq(&before, &after))
        return;
    if (!rulebook) {
        regime->tried = after;
        fall_behind(regime, &err);
        return;
    }
    if (!log_profiles(regime->gate, rulebook, &err)) {
        if (!regime->is_behind)
            fall_behind(regime, &err);
        return;
    }
    bool changed = !rulebook_says_the_same(rulebook, regime->rulebook);
    if (changed)
        start_generation(regime, rulebook);
    regime->tried = after;
    regime->is_behind = false;
    DIAG(DIAG_INFO, "policy-reloaded", { "changed", changed ? STR("true") : STR("false") });
}

/* A command has moved a counter, and expects the very next request to obey. */
static void heed_commands(struct regime *regime)
{
    if (regime->generation == generation_now(regime))
        return;
    LOCK(&regime->reload_mutex);
    int64_t generation = generation_now(regime);
    if (regime->generation == generation)
        return;
    struct sha256 fingerprint = rulebook_fingerprint(&regime->gate->config.rulebook_source);
    if (!sha256_eq(&fingerprint, &regime->tried))
        read_files(regime);
    struct err unread; /* then the next poll finds it changed */
    if (!orders_revision(regime->gate->store, &regime->orders_revision, &unread))
        regime->orders_revision = -1;
    start_generation(regime, NULL);
    regime->generation = generation;
}

static bool has_expired(struct regime *regime)
{
    int64_t now_ms = gate_now(regime->gate);
    LOCK(&regime->mutex);
    const struct mandate *mandate;
    for (size_t at = 0; (mandate = map_next(&regime->mandates, &at));)
        if (mandate->expires_ms <= now_ms)
            return true;
    return false;
}

void regime_poll(struct regime *regime)
{
    heed_commands(regime);
    if (has_expired(regime))
        start_generation(regime, NULL);
    LOCK(&regime->reload_mutex);
    struct sha256 fingerprint = rulebook_fingerprint(&regime->gate->config.rulebook_source);
    if (!sha256_eq(&fingerprint, &regime->tried) && sha256_eq(&fingerprint, &regime->polled))
        read_files(regime);
    regime->polled = fingerprint;

    /* A command may have died between its commit and moving the counter. */
    int64_t revision;
    struct err unread;
    if (orders_revision(regime->gate->store, &revision, &unread) && revision != regime->orders_revision) {
        regime->orders_revision = revision;
        start_generation(regime, NULL);
    }
}

void regime_reload(struct regime *regime)
{
    LOCK(&regime->reload_mutex);
    read_files(regime);
}

bool regime_is_behind(const struct regime *regime)
{
    return regime->is_behind;
}

/* Its sandboxes get a new one when they call again. */
static void forget_a_horizon(struct regime *regime)
{
    struct mandate *mandate, *oldest = NULL;
    for (size_t at = 0; (mandate = map_next(&regime->mandates, &at));)
        if (!str_eq(mandate->key, mandate->charter.profile) && (!oldest || mandate->serial < oldest->serial))
            oldest = mandate;
    if (oldest)
        mandate_release(map_remove(&regime->mandates, oldest->key));
}

struct mandate *regime_mandate_for(struct regime *regime, struct charter charter, struct err *err)
{
    struct gate *gate = regime->gate;
    struct buf room = BUF_ON_STACK(CHARTER_KEY_MAX);
    charter.profile = charter.profile.len ? charter.profile : gate->config.rulebook_source.default_profile;
    heed_commands(regime);
    LOCK(&regime->mutex);
    if (charter.supposed.len)
        return mandate_new(regime->rulebook, gate->store, &charter, regime->next_serial++, gate_now(gate),
                           err);
    struct mandate *known = map_get(&regime->mandates, charter_key(&charter, &room));
    if (known)
        return mandate_hold(known);
    if (regime->mandates.count >= regime->rulebook->profiles.count + HORIZONS_KEPT)
        forget_a_horizon(regime);
    AUTO(mandate_release)
    struct mandate *mandate =
        mandate_new(regime->rulebook, gate->store, &charter, regime->next_serial++, gate_now(gate), err);
    return mandate && map_put(&regime->mandates, mandate->key, mandate, err) ? mandate_hold(TAKE(mandate))
                                                                             : NULL;
}

struct mandate *regime_mandate(struct regime *regime, struct str profile, struct err *err)
{
    return regime_mandate_for(regime, (struct charter){ .profile = profile }, err);
}

struct mandate *regime_mandate_of_candidate(struct regime *regime, const struct candidate *candidate,
                                            struct err *err)
{
    struct gate *gate = regime->gate;
    AUTO(rulebook_release) struct rulebook *in_force = regime_rulebook(regime);
    AUTO(rulebook_release)
    struct rulebook *rulebook =
        rulebook_of_candidate(in_force, candidate, gate->config.rulebook_source.allowlists_dir, err);
    if (!rulebook)
        return NULL;
    LOCK(&regime->mutex);
    return mandate_new(rulebook, gate->store, &(struct charter){ .profile = candidate->name },
                       regime->next_serial++, gate_now(gate), err);
}

struct rulebook *regime_rulebook(struct regime *regime)
{
    heed_commands(regime);
    LOCK(&regime->mutex);
    return rulebook_hold(regime->rulebook);
}

bool regime_is_current(struct regime *regime, const struct mandate *mandate)
{
    heed_commands(regime);
    return mandate->serial >= regime->first_serial;
}

int64_t regime_generation(const struct regime *regime)
{
    return regime->generations;
}
