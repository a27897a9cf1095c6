#include "gate/closures.h"

#include "base/diag.h"
#include "base/sponsor.h"
#include "gate/expedition.h"

#define SNAPSHOT_MEMORY_MAX (256 * MIB)
#define GLANCE_MS (3 * SECOND_MS)

struct snapshot {
    refcount owners;
    struct closure closure;
    struct term term;   /* in which it is up to date */
    int64_t refresh_ms; /* from when a use of it has it worked out again in the background */
    int64_t expires_ms; /* from when not even its members are taken on trust */
};

struct closure_job {
    struct gate *gate;
    struct mandate *mandate;
    const struct ecosystem *ecosystem;
    enum closure_kind kind;
};

void snapshot_release(struct snapshot *snapshot)
{
    if (snapshot && refcount_drop(&snapshot->owners))
        arena_free(snapshot->closure.arena);
}
DEFINE_AUTO(struct snapshot *, snapshot_release);

static struct closure_slot *slot_of(const struct closure_job *job)
{
    return &job->mandate->closures[ecosystem_position(job->ecosystem->dialect)][job->kind];
}

static void exchange(struct snapshot **slot, struct snapshot *snapshot)
{
    if (snapshot)
        refcount_hold(&snapshot->owners);
    snapshot_release(*slot);
    *slot = snapshot;
}

static bool search_once(const struct closure_job *job, struct expedition *expedition, struct closure *closure,
                        struct err *err)
{
    struct closure_search *search =
        closure_start(closure, expedition->atlas, job->ecosystem, &slot_of(job)->roots, err);
    do {
        if (!search || !expedition_run(expedition, NULL, err) || !closure_extend(search, err))
            return false;
    } while (!closure_is_complete(search));
    return true;
}

/* Past a limit, what it has found so far still holds. */
static void search(const struct closure_job *job, struct expedition *expedition, struct closure *closure)
{
    struct err err;
    size_t revision;
    bool ok;
    do {
        revision = expedition->atlas->revision;
        ok = search_once(job, expedition, closure, &err);
    } while (ok && expedition->atlas->revision != revision);
    if (!ok) {
        closure->has_fault = true;
        closure->fault = err;
    }
    if (closure->has_fault)
        DIAG(DIAG_WARNING, "closure-unfinished", { "profile", job->mandate->policy.profile->name },
             { "error", str_from(closure->fault.text) });
}

static void set_terms(const struct closure_job *job, const struct expedition *expedition,
                      struct snapshot *snapshot)
{
    int64_t now_ms = gate_now(job->gate), interval_ms = job->gate->config.revalidate_after_ms;
    int64_t changes_ms = expedition->atlas->changes_ms;
    snapshot->term = expedition_term(expedition);
    snapshot->refresh_ms = now_ms + interval_ms;
    snapshot->expires_ms = MIN(changes_ms, now_ms + 2 * interval_ms);
    snapshot->term.until_ms =
        snapshot->closure.has_fault ? 0 : MIN(snapshot->term.until_ms, expedition->first_due_ms);
}

static void note_progress(void *slot, size_t read)
{
    ((struct closure_slot *)slot)->read = read;
}

static bool run_closure(void *data, struct arena *scratch, struct err *err)
{
    (void)scratch;
    const struct closure_job *job = data;
    AUTO(expedition_free) struct expedition *expedition = expedition_new(job->gate, job->mandate, err);
    AUTO(arena_free) struct arena *arena = expedition ? arena_new(SNAPSHOT_MEMORY_MAX, err) : NULL;
    AUTO(snapshot_release)
    struct snapshot *snapshot = arena ? ARENA_NEW(arena, struct snapshot, 1, err) : NULL;
    if (!snapshot)
        return false;
    *snapshot = (struct snapshot){ .owners = 1, .closure.arena = TAKE(arena) };
    expedition->bearings.makes[job->kind] = true;
    expedition->bearings.progress = (struct progress){ note_progress, slot_of(job) };
    search(job, expedition, &snapshot->closure);
    set_terms(job, expedition, snapshot);
    LOCK(&slot_of(job)->mutex);
    exchange(&slot_of(job)->latest, snapshot);
    return true;
}

static void release_closure(void *data)
{
    mandate_release(((struct closure_job *)data)->mandate);
}

static const struct job_kind closure_kind = { sizeof(struct closure_job), run_closure, release_closure };

static struct job *closure_job_new(const struct closure_job *wanted, struct err *err)
{
    SPONSORED(NULL); /* a closure is the operator's, whoever first needs it */
    const int64_t key[] = { wanted->mandate->serial,
                            (int64_t)ecosystem_position(wanted->ecosystem->dialect) };
    struct job *job = job_new(&closure_kind, (struct str){ (const char *)key, sizeof key }, err);
    if (job) {
        *(struct closure_job *)job_data(job) = *wanted;
        mandate_hold(wanted->mandate);
    }
    return job;
}

static void take_latest(const struct closure_job *wanted, struct held_closure *held)
{
    LOCK(&slot_of(wanted)->mutex);
    exchange(&held->snapshot, slot_of(wanted)->latest);
}

static bool is_up_to_date(const struct gate *gate, const struct held_closure *held)
{
    return held->was_awaited ||
           (held->snapshot && term_holds(&held->snapshot->term, gate_now(gate), gate->epoch));
}

static bool await_closure(const struct bearings *bearings, const struct closure_job *wanted, struct err *err)
{
    AUTO(job_release) struct job *job = closure_job_new(wanted, err);
    AUTO(inbox_release) struct inbox *inbox = job ? inbox_new(err) : NULL;
    if (!inbox || !jobs_start(wanted->gate->closure_jobs[wanted->kind], job, inbox, NULL, err))
        return false;
    for (void *tag; monotonic_ms() < bearings->deadline_ms;
         progress_report(&bearings->progress, slot_of(wanted)->read)) {
        AUTO(job_release)
        struct job *done =
            inbox_take(inbox, MIN(bearings->deadline_ms, monotonic_ms() + PROGRESS_INTERVAL_MS), &tag);
        if (done)
            return job_outcome(done, err);
        if (!sponsor_check(err))
            return false;
    }
    return err_set(err, ERR_PENDING, "the dependencies of the allowed packages are still being fetched");
}

static const struct snapshot *bring_up_to_date(const struct bearings *bearings,
                                               const struct closure_job *wanted, struct held_closure *held,
                                               struct err *err)
{
    if (!held->was_awaited)
        take_latest(wanted, held);
    if (is_up_to_date(wanted->gate, held))
        return held->snapshot;
    exchange(&held->snapshot, NULL);
    if (!await_closure(bearings, wanted, err))
        return NULL;
    take_latest(wanted, held);
    held->was_awaited = true;
    return held->snapshot;
}

/* A member need not wait for the next closure. */
static bool is_recent_member(const struct closure_job *wanted, struct held_closure *held, struct str name)
{
    int64_t now_ms = gate_now(wanted->gate);
    if (!held->was_awaited)
        take_latest(wanted, held);
    const struct snapshot *snapshot = held->snapshot;
    if (!snapshot || now_ms < snapshot->term.from_ms || now_ms >= snapshot->expires_ms ||
        !map_get(&snapshot->closure.members, name))
        return false;
    struct err next_time;
    AUTO(job_release)
    struct job *job = now_ms >= snapshot->refresh_ms ? closure_job_new(wanted, &next_time) : NULL;
    if (job && !jobs_start(wanted->gate->closure_jobs[wanted->kind], job, NULL, NULL, &next_time))
        DIAG(DIAG_WARNING, "closure-not-refreshed", { "error", str_from(next_time.text) });
    return true;
}

static struct held_closure *held_by(struct bearings *bearings, const struct closure_job *wanted)
{
    return &bearings->held[ecosystem_position(wanted->ecosystem->dialect)][wanted->kind];
}

bool bearings_find_pins(struct bearings *bearings, struct package_facts *package, struct err *err)
{
    struct closure_job wanted = { bearings->gate, bearings->mandate, package->ecosystem, CLOSURE_OF_PINS };
    struct held_closure *held = held_by(bearings, &wanted);
    if (!slot_of(&wanted)->roots.count || bearings->makes[CLOSURE_OF_PINS])
        return true;
    /* The first is kept, since standings point into it. */
    const struct snapshot *snapshot =
        held->snapshot ? held->snapshot : bring_up_to_date(bearings, &wanted, held, err);
    if (!snapshot)
        return false;
    const struct member *member = map_get(&snapshot->closure.members, package->name);
    if (member && member->pinned.count) {
        package->standing.pinned = member->pinned;
        package->standing.changes_ms = MIN(package->standing.changes_ms, snapshot->term.until_ms);
    }
    return true;
}

static rule_set pinned_rules(const struct bearings *bearings, const struct ecosystem *ecosystem)
{
    return bearings->mandate->closures[ecosystem_position(ecosystem->dialect)][CLOSURE_OF_PINS].waived;
}

static bool is_refused_for(const struct bearings *bearings, struct facts facts, rule_set rules,
                           int64_t now_ms)
{
    struct verdict verdict = policy_decide(&facts, bearings->mandate->policy.profile, now_ms);
    return (verdict.refused | verdict.audited | verdict.flagged) & rules;
}

bool bearings_find_needed_pins(struct bearings *bearings, struct package_facts *package, struct err *err)
{
    const rule_set unseen_in_listings = RULE_BIT(RULE_DEPENDENCY) | RULE_BIT(RULE_URL_DEPENDENCY) |
                                        RULE_BIT(RULE_LICENSE) | RULES_OF_CODE | RULE_BIT(RULE_ARCHIVE) |
                                        RULE_BIT(RULE_PROVENANCE) | RULE_BIT(RULE_PROVENANCE_DOWNGRADE);
    const struct listing *listing = package->listing;
    rule_set rules = pinned_rules(bearings, package->ecosystem);
    if (!rules)
        return true;
    int64_t now_ms = gate_now(bearings->gate);
    bool is_needed = listing ? rules & unseen_in_listings
                             : is_refused_for(bearings, facts_of(package, NULL), rules, now_ms);
    for (size_t i = 0; listing && !is_needed && i < listing->files.count; i++)
        is_needed = is_refused_for(bearings, facts_of(package, &listing->files.items[i]), rules, now_ms);
    return !is_needed || bearings_find_pins(bearings, package, err);
}

bool bearings_confirm_refusal(const struct bearings *bearings, const struct ecosystem *ecosystem,
                              rule_set rules, struct err *err)
{
    const struct snapshot *pins =
        bearings->held[ecosystem_position(ecosystem->dialect)][CLOSURE_OF_PINS].snapshot;
    if (!rules || !pins || !pins->closure.has_fault || rules & ~pinned_rules(bearings, ecosystem))
        return true;
    *err = pins->closure.fault;
    return err_wrap(err, "what the waived releases pin is not all known");
}

static bool find_membership(struct bearings *bearings, struct package_facts *package, bool is_enforced,
                            struct err *err)
{
    struct closure_job wanted = { bearings->gate, bearings->mandate, package->ecosystem, CLOSURE_OF_ALLOWED };
    struct held_closure *held = held_by(bearings, &wanted);
    struct standing *standing = &package->standing;
    if (!slot_of(&wanted)->roots.count)
        return true;
    standing->in_closure = is_recent_member(&wanted, held, package->name);
    if (standing->in_closure)
        return true;
    /* It is not worth trying an unfinished one again for a name that is served either way. */
    bool makes_do = !is_enforced && held->snapshot && held->snapshot->closure.has_fault &&
                    gate_now(bearings->gate) < held->snapshot->refresh_ms;
    const struct snapshot *snapshot =
        makes_do ? held->snapshot : bring_up_to_date(bearings, &wanted, held, err);
    if (!snapshot)
        return false;
    const struct closure *closure = &snapshot->closure;
    standing->in_closure = map_get(&closure->members, package->name);
    if (standing->in_closure || !closure->has_fault)
        return true;
    if (!is_enforced) { /* an audit must not log a fault as `not-allowlisted` */
        const struct profile *profile = bearings->mandate->policy.profile;
        standing->in_closure =
            profile->audited & RULE_BIT(RULE_NOT_ALLOWLISTED) && standing_rests_on_closure(standing, profile);
        return true;
    }
    *err = closure->fault;
    return err_wrap(err, "the dependencies of the allowed packages are not all known");
}

struct bearings bearings_start(struct gate *gate, struct mandate *mandate, int64_t deadline_ms)
{
    return (struct bearings){ .gate = gate, .mandate = mandate, .deadline_ms = deadline_ms };
}

void bearings_end_p(struct bearings *bearings)
{
    for (size_t i = 0; i < ECOSYSTEM_COUNT; i++)
        for (size_t kind = 0; kind < CLOSURE_KIND_COUNT; kind++)
            snapshot_release(TAKE(bearings->held[i][kind].snapshot));
}

bool bearings_locate(struct bearings *bearings, struct arena *arena, const struct ecosystem *ecosystem,
                     struct str name, struct package_facts *out, struct err *err)
{
    const struct policy *policy = &bearings->mandate->policy;
    *out = (struct package_facts){ .ecosystem = ecosystem, .name = name };
    if (!standing_find(arena, policy, ecosystem->dialect, name, gate_now(bearings->gate), &out->standing,
                       err))
        return false;
    /* A denied name need not wait to hear what else is against it. */
    bool is_denied = standing_denial(&out->standing, STR_NONE);
    out->standing.in_closure = is_denied || bearings_make_a_closure(bearings);
    if (!out->standing.in_closure && standing_rests_on_closure(&out->standing, policy->profile) &&
        !find_membership(bearings, out, !(policy->profile->audited & RULE_BIT(RULE_NOT_ALLOWLISTED)), err))
        return false;
    return is_denied || bearings_find_needed_pins(bearings, out, err);
}

/* A flag is worth only a short wait, once; a name that is not found by then is flagged. */
static void glance_at_closure(struct bearings *bearings, struct package_facts *package)
{
    int64_t deadline_ms = bearings->deadline_ms;
    struct err flagged;
    if (!bearings->glance_ends_ms)
        bearings->glance_ends_ms = monotonic_ms() + GLANCE_MS;
    bearings->deadline_ms = MIN(deadline_ms, bearings->glance_ends_ms);
    find_membership(bearings, package, false, &flagged);
    bearings->deadline_ms = deadline_ms;
}

bool bearings_appraise(struct bearings *bearings, const struct package *package, struct package_facts *facts,
                       struct err *err)
{
    const struct profile *profile = bearings->mandate->policy.profile;
    int64_t now_ms = gate_now(bearings->gate);
    package_describe(package, facts);
    facts->script_rules = script_rules_digest(bearings->mandate->rulebook->script_rules);
    facts->trust = trust_digest(bearings->mandate->trust);
    facts->appraised_ms = now_ms;
    if (!package->listing.files.count)
        return true;

    if (facts_may_imitate(facts, profile, now_ms) &&
        !mandate_test_name(bearings->mandate, package, facts, err))
        return false;
    if (!facts_may_be_obscure(facts, profile, now_ms))
        return true;
    if (profile->obscure == RESPONSE_DENY && !(profile->audited & RULE_BIT(RULE_OBSCURE)))
        return find_membership(bearings, facts, true, err);
    glance_at_closure(bearings, facts);
    return true;
}

const struct member *bearings_member(const struct bearings *bearings, const struct ecosystem *ecosystem,
                                     struct str name)
{
    const struct snapshot *snapshot =
        bearings->held[ecosystem_position(ecosystem->dialect)][CLOSURE_OF_ALLOWED].snapshot;
    return snapshot ? map_get(&snapshot->closure.members, name) : NULL;
}
