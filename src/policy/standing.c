#include "policy/standing.h"

#include "base/clock.h"

/* The orders come first; null after the last. */
static const struct allowlist *list_at(const struct policy *policy, size_t position)
{
    if (position == 0)
        return policy->orders;
    return position <= policy->profile->allowlists.count ? policy->profile->allowlists.items[position - 1]
                                                         : NULL;
}

bool policy_exact_entries(struct arena *arena, const struct policy *policy, const struct dialect *dialect,
                          enum verb verb, entry_list *out, struct err *err)
{
    const struct allowlist *list;
    for (size_t at = 0; (list = list_at(policy, at)); at++) {
        const entry_list *entries = allowlist_entries(list);
        for (size_t i = 0; i < entries->count; i++) {
            const struct entry *entry = entries->items[i];
            if (entry->verb == verb && entry->dialect == dialect && !entry->is_glob &&
                !LIST_PUSH(arena, out, entry, err))
                return false;
        }
    }
    return true;
}

static void drop_expired(struct standing *standing, int64_t now_ms)
{
    size_t kept = 0;
    for (size_t i = 0; i < standing->entries.count; i++) {
        const struct entry *entry = standing->entries.items[i];
        if (entry->expires_ms > now_ms) {
            standing->entries.items[kept++] = entry;
            standing->changes_ms = MIN(standing->changes_ms, entry->expires_ms);
        }
    }
    standing->entries.count = kept;
}

static bool is_allowed_by_name(const struct standing *standing)
{
    for (size_t i = 0; i < standing->entries.count; i++)
        if (standing->entries.items[i]->verb == VERB_ALLOW && !standing->entries.items[i]->is_glob)
            return true;
    return false;
}

bool standing_find(struct arena *arena, const struct policy *policy, const struct dialect *dialect,
                   struct str name, int64_t now_ms, struct standing *out, struct err *err)
{
    struct standing standing = {
        .as_of_ms = policy->horizon.as_of_ms,
        .is_in_replay = policy->horizon.replays,
        .replayed = horizon_files(&policy->horizon, dialect, name),
    };
    int64_t scope_until_ms = 0;
    const struct allowlist *list;
    for (size_t at = 0; (list = list_at(policy, at)); at++) {
        if (!allowlist_match(arena, list, dialect, name, &standing.entries, err))
            return false;
        int64_t until_ms = allowlist_trusts_scope_until(list, name);
        scope_until_ms = MAX(scope_until_ms, until_ms);
    }
    standing.in_known_scope = scope_until_ms > now_ms || popular_owns_scope(policy->popular, dialect, name);
    standing.changes_ms = scope_until_ms > now_ms ? scope_until_ms : TIME_NEVER;
    drop_expired(&standing, now_ms);
    standing.is_known = popular_rank(policy->popular, dialect, name) || is_allowed_by_name(&standing);
    *out = standing;
    return true;
}

static bool covers_some(const struct entry *entry, struct str version)
{
    return !version.len || entry_covers(entry, version);
}

/* A name with an entry of its own keeps to that entry's range, whoever else depends on it. */
bool standing_rests_on_closure(const struct standing *standing, const struct profile *profile)
{
    for (size_t i = 0; i < standing->entries.count; i++) {
        const struct entry *entry = standing->entries.items[i];
        if (entry->verb == VERB_ALLOW && (!entry->is_glob || !entry->range))
            return false;
    }
    return profile->admit == ADMIT_CLOSURE;
}

bool standing_admits(const struct standing *standing, const struct profile *profile, struct str version)
{
    if (profile->admit == ADMIT_ANY)
        return true;
    for (size_t i = 0; i < standing->entries.count; i++)
        if (standing->entries.items[i]->verb == VERB_ALLOW &&
            covers_some(standing->entries.items[i], version))
            return true;
    return standing->in_closure && standing_rests_on_closure(standing, profile);
}

static rule_set waived_by(const struct entry *waiver, const struct sha256 *code)
{
    bool is_other_code = waiver->scripts && code && !sha256_eq(waiver->scripts, code);
    return is_other_code ? waiver->rules & ~RULES_OF_CODE : waiver->rules;
}

rule_set standing_waives(const struct standing *standing, struct str version, const struct sha256 *code)
{
    rule_set rules =
        standing->is_in_replay ? RULE_BIT(RULE_DEPENDENCY) : 0; /* its files are the whole tree */
    for (size_t i = 0; i < standing->entries.count; i++)
        if (standing->entries.items[i]->verb == VERB_WAIVE &&
            covers_some(standing->entries.items[i], version))
            rules |= waived_by(standing->entries.items[i], code);
    for (size_t i = 0; i < standing->pinned.count; i++)
        if (!version.len || str_eq(standing->pinned.items[i].version, version))
            rules |= standing->pinned.items[i].waiver->rules;
    return rules & ~RULES_UNWAIVABLE;
}

static const struct entry *longer(const struct entry *best, const struct entry *entry)
{
    return best && best->expires_ms >= entry->expires_ms ? best : entry;
}

const struct entry *standing_denial(const struct standing *standing, struct str version)
{
    const struct entry *found = NULL;
    for (size_t i = 0; i < standing->entries.count; i++) {
        const struct entry *entry = standing->entries.items[i];
        if (entry->verb == VERB_DENY && (version.len ? entry_covers(entry, version) : !entry->range))
            found = longer(found, entry);
    }
    return found;
}

const struct entry *standing_freeze(const struct standing *standing, struct date published)
{
    const struct entry *found = NULL;
    for (size_t i = 0; i < standing->entries.count; i++) {
        const struct entry *entry = standing->entries.items[i];
        if (entry->verb == VERB_FREEZE &&
            (published.source == DATE_UNKNOWN || published.ms >= entry->since_ms))
            found = longer(found, entry);
    }
    return found;
}
