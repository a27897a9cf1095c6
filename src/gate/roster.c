#include "gate/roster.h"

#include "audit/sandbox.h"
#include "gate/regime.h"
#include "store/meta.h"

#include <stdlib.h>
#include <sys/queue.h>

#define TRUST_MS SECOND_MS
#define IDLE_MS HOUR_MS
#define HOLDS_MEMORY_MAX (4 * MIB) /* some 20,000; a sandbox's further holds are not logged */
#define ANONYMOUS_KEY "anonymous"

struct occupant {
    struct arena *arena;
    struct str key; /* its token's hash */
    struct str id;
    struct charter charter;
    _Atomic int64_t requests; /* in progress */

    /* Under the roster's mutex. */
    int64_t expires_ms, generation, confirmed_ms;
    LIST_ENTRY(occupant) link;

    pthread_mutex_t holds_mutex;
    struct map holds, paths, listings;
    struct str ca_hosts; /* with a null `ptr` until it is read */
};

struct roster {
    pthread_mutex_t mutex;
    struct map by_key;
    LIST_HEAD(, occupant) all; /* also those that another has replaced in the map */
};

struct roster *roster_new(struct err *err)
{
    struct roster *roster = malloc(sizeof *roster);
    if (roster)
        *roster = (struct roster){ .mutex = PTHREAD_MUTEX_INITIALIZER };
    else
        err_no_memory(err);
    return roster;
}

static void forget_before(struct roster *roster, int64_t moment_ms)
{
    LOCK(&roster->mutex);
    for (struct occupant *occupant = LIST_FIRST(&roster->all), *next; occupant; occupant = next) {
        next = LIST_NEXT(occupant, link);
        if (occupant->requests || occupant->confirmed_ms >= moment_ms)
            continue;
        if (map_get(&roster->by_key, occupant->key) == occupant)
            map_remove(&roster->by_key, occupant->key);
        LIST_REMOVE(occupant, link);
        arena_free(occupant->arena);
    }
}

void roster_forget_idle(struct roster *roster)
{
    forget_before(roster, monotonic_ms() - IDLE_MS);
}

void roster_free(struct roster *roster)
{
    if (!roster)
        return;
    forget_before(roster, TIME_NEVER);
    map_clear(&roster->by_key);
    free(roster);
}

static struct occupant *recall(struct gate *gate, struct str key)
{
    int64_t now = gate_now(gate), moment = monotonic_ms();
    LOCK(&gate->roster->mutex);
    struct occupant *occupant = map_get(&gate->roster->by_key, key);
    if (!occupant || occupant->generation != store_counters(gate->store)->sandbox_generation ||
        moment - occupant->confirmed_ms >= TRUST_MS || now >= occupant->expires_ms)
        return NULL;
    occupant->requests++;
    return occupant;
}

static struct occupant *enrol(struct gate *gate, struct str key, const struct sandbox *sandbox,
                              struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(HOLDS_MEMORY_MAX, err);
    struct occupant *occupant = arena ? ARENA_NEW(arena, struct occupant, 1, err) : NULL;
    if (!occupant)
        return NULL;
    *occupant = (struct occupant){ .holds_mutex = PTHREAD_MUTEX_INITIALIZER,
                                   .holds.arena = arena,
                                   .paths.arena = arena,
                                   .listings.arena = arena,
                                   .charter.as_of_ms = sandbox->as_of_ms };
    if (!arena_copy(arena, key, &occupant->key, err) || !arena_copy(arena, sandbox->id, &occupant->id, err) ||
        !arena_copy(arena, sandbox->profile, &occupant->charter.profile, err) ||
        !arena_copy(arena, sandbox->replay, &occupant->charter.replay, err) ||
        !map_put(&gate->roster->by_key, occupant->key, occupant, err))
        return NULL;
    occupant->arena = TAKE(arena);
    LIST_INSERT_HEAD(&gate->roster->all, occupant, link);
    return occupant;
}

static struct occupant *remember(struct gate *gate, struct str key, const struct sandbox *sandbox,
                                 int64_t generation, struct err *err)
{
    LOCK(&gate->roster->mutex);
    struct occupant *occupant = map_get(&gate->roster->by_key, key);
    if ((!occupant || !str_eq(occupant->id, sandbox->id)) && !(occupant = enrol(gate, key, sandbox, err)))
        return NULL;
    occupant->expires_ms = sandbox->expires_ms;
    occupant->generation = generation;
    occupant->confirmed_ms = monotonic_ms();
    occupant->requests++;
    return occupant;
}

static bool wrong_token(struct err *err)
{
    return err_set(err, ERR_DENIED, "the token is not that of a sandbox on this gate");
}

static bool token_needed(struct err *err)
{
    return err_set(
        err, ERR_DENIED,
        "it needs a sandbox's token, sent as Bearer TOKEN or as Basic ID:TOKEN; `sandgate sandbox create "
        "--env` makes one");
}

static bool find_by_token(struct gate *gate, struct arena *arena, struct str hash, struct sandbox *out,
                          struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(gate->store, err);
    if (!loan.db || !sandbox_rows_by_token(loan.db, arena, hash, out, err))
        return err->kind == ERR_NOT_FOUND && wrong_token(err);
    if (gate->config.only_sandbox.len && !str_eq(out->id, gate->config.only_sandbox))
        return wrong_token(err);
    return sandbox_check_open(out, gate_now(gate), err);
}

static bool check_no_sandbox_was_made(struct gate *gate, struct arena *arena, struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(gate->store, err);
    struct str in_use;
    return loan.db && meta_get(loan.db, arena, META_SANDBOXES_IN_USE, &in_use, err) &&
           (!in_use.len || token_needed(err));
}

static bool find_anonymous(struct gate *gate, struct arena *arena, struct sandbox *out, struct err *err)
{
    return (gate->config.anonymous == ANONYMOUS_ALWAYS || check_no_sandbox_was_made(gate, arena, err)) &&
           sandbox_anonymous(gate->config.audit, arena, out, err);
}

static struct occupant *look_up(struct gate *gate, struct str key, bool anonymous, struct err *err)
{
    int64_t generation =
        store_counters(gate->store)->sandbox_generation; /* read first: a change must outdate us */
    AUTO(arena_free) struct arena *arena = arena_new(MIB, err);
    struct sandbox sandbox;
    if (!arena || !(anonymous ? find_anonymous(gate, arena, &sandbox, err)
                              : find_by_token(gate, arena, key, &sandbox, err)))
        return NULL;
    return remember(gate, key, &sandbox, generation, err);
}

static void gate_dismiss_p(struct caller *caller)
{
    gate_dismiss(caller);
}

bool gate_admit(struct gate *gate, const struct credential *credential, struct caller *out, struct err *err)
{
    enum anonymous anonymous = gate->config.anonymous;
    if (!credential->given &&
        (anonymous == ANONYMOUS_NEVER || (anonymous == ANONYMOUS_AT_FIRST && credential->forwarded)))
        return token_needed(err);

    struct hex_text hash =
        credential->given ? sandbox_token_hash(credential->token) : (struct hex_text){ ANONYMOUS_KEY };
    struct occupant *occupant = recall(gate, str_from(hash.text));
    if (!occupant && !(occupant = look_up(gate, str_from(hash.text), !credential->given, err)))
        return false;
    AUTO(gate_dismiss)
    struct caller caller = {
        .id = occupant->id,
        .over_quota = occupant->requests > gate->config.max_sandbox_requests,
        .occupant = occupant,
    };
    if (credential->id.len && !str_eq(credential->id, occupant->id))
        return wrong_token(err);
    if (!caller_renew(gate, &caller, err))
        return false;
    *out = caller;
    caller = (struct caller){ 0 };
    return true;
}

bool caller_renew(struct gate *gate, struct caller *caller, struct err *err)
{
    struct str profile = caller->occupant->charter.profile;
    struct mandate *mandate = regime_mandate_for(gate->regime, caller->occupant->charter, err);
    if (!mandate)
        return err->kind == ERR_NOT_FOUND &&
               err_set(err, ERR_UNAVAILABLE, "this gate does not have the sandbox's profile, " STR_FMT,
                       STR_ARG(profile));
    mandate_release(caller->mandate);
    caller->mandate = mandate;
    return true;
}

void gate_dismiss(struct caller *caller)
{
    mandate_release(TAKE(caller->mandate));
    if (caller->occupant)
        TAKE(caller->occupant)->requests--;
}

bool occupant_meets_hold(struct occupant *occupant, const struct sha256 *hold)
{
    LOCK(&occupant->holds_mutex);
    struct str key = sha256_bytes(hold);
    struct err full;
    return !map_get(&occupant->holds, key) && arena_copy(occupant->arena, key, &key, &full) &&
           map_put(&occupant->holds, key, occupant, &full);
}

void occupant_forget_hold(struct occupant *occupant, const struct sha256 *hold)
{
    LOCK(&occupant->holds_mutex);
    map_remove(&occupant->holds, sha256_bytes(hold));
}

struct listed {
    struct sha256 package;
    int64_t epoch;
};

bool occupant_note_listing(struct occupant *occupant, const struct sha256 *package, int64_t epoch)
{
    LOCK(&occupant->holds_mutex);
    struct listed *listed = map_get(&occupant->listings, sha256_bytes(package));
    struct err full;
    if (!listed && !(listed = ARENA_NEW(occupant->arena, struct listed, 1, &full)))
        return false;
    *listed = (struct listed){ *package, epoch };
    return map_put(&occupant->listings, sha256_bytes(&listed->package), listed, &full);
}

bool occupant_listing_epoch(struct occupant *occupant, const struct sha256 *package, int64_t *epoch)
{
    LOCK(&occupant->holds_mutex);
    const struct listed *listed = map_get(&occupant->listings, sha256_bytes(package));
    if (listed)
        *epoch = listed->epoch;
    return listed;
}

bool occupant_note_lead(struct occupant *occupant, const struct lead *lead)
{
    LOCK(&occupant->holds_mutex);
    if (map_get(&occupant->paths, lead->culprit))
        return true;
    struct err full;
    struct lead *kept = ARENA_NEW(occupant->arena, struct lead, 1, &full);
    return kept && arena_copy(occupant->arena, lead->culprit, &kept->culprit, &full) &&
           str_list_copy(occupant->arena, &lead->path, &kept->path, &full) &&
           map_put(&occupant->paths, kept->culprit, kept, &full);
}

str_list occupant_path_to(struct occupant *occupant, struct str culprit)
{
    LOCK(&occupant->holds_mutex);
    const struct lead *lead = map_get(&occupant->paths, culprit);
    return lead ? lead->path : (str_list){ 0 };
}

bool occupant_ca_hosts(struct gate *gate, struct occupant *occupant, struct str *out, struct err *err)
{
    LOCK(&occupant->holds_mutex);
    if (!occupant->ca_hosts.ptr) {
        AUTO(store_return) struct loan loan = store_borrow(gate->store, err);
        struct buf key = BUF_ON_STACK(KIB);
        buf_addf(&key, META_CA_HOSTS_PREFIX STR_FMT, STR_ARG(occupant->id));
        if (!loan.db || !meta_get(loan.db, occupant->arena, key.ptr, &occupant->ca_hosts, err))
            return false;
    }
    *out = occupant->ca_hosts;
    return true;
}
