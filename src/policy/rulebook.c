#include "policy/rulebook.h"

#define RULEBOOK_MEMORY_MAX ((size_t)(4 * GIB))

struct sha256 rulebook_fingerprint(const struct rulebook_source *source)
{
    struct sha256 profiles = profiles_fingerprint(source->rules_dir, source->allowlists_dir);
    struct sha256 names = popular_fingerprint(source->rules_dir, source->data_dir);
    struct sha256 scripts = script_rules_fingerprint(source->rules_dir);
    const struct str parts[] = { sha256_bytes(&profiles), sha256_bytes(&names), sha256_bytes(&scripts) };
    return sha256_of_parts(parts, COUNT(parts));
}

static struct rulebook *rulebook_new(struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(RULEBOOK_MEMORY_MAX, err);
    struct rulebook *rulebook = arena ? ARENA_NEW(arena, struct rulebook, 1, err) : NULL;
    if (rulebook)
        *rulebook = (struct rulebook){ .owners = 1, .arena = TAKE(arena) };
    return rulebook;
}

struct rulebook *rulebook_load(const struct rulebook_source *source, struct err *err)
{
    AUTO(rulebook_release) struct rulebook *rulebook = rulebook_new(err);
    if (!rulebook)
        return NULL;
    rulebook->fingerprint = rulebook_fingerprint(source);
    if (!profiles_load(rulebook->arena, source->rules_dir, source->allowlists_dir, &rulebook->profiles,
                       err) ||
        !profiles_find(&rulebook->profiles, source->default_profile, err) ||
        !(rulebook->popular = popular_load(source->rules_dir, source->data_dir, err)) ||
        !(rulebook->script_rules = script_rules_load(source->rules_dir, err)))
        return NULL;
    return TAKE(rulebook);
}

struct rulebook *rulebook_of_candidate(struct rulebook *lender, const struct candidate *candidate,
                                       const char *allowlists_dir, struct err *err)
{
    AUTO(rulebook_release) struct rulebook *rulebook = rulebook_new(err);
    if (!rulebook)
        return NULL;
    rulebook->lender = rulebook_hold(lender);
    rulebook->popular = lender->popular;
    rulebook->script_rules = lender->script_rules;
    return profiles_of_candidate(rulebook->arena, candidate, allowlists_dir, &rulebook->profiles, err)
               ? TAKE(rulebook)
               : NULL;
}

struct rulebook *rulebook_hold(struct rulebook *rulebook)
{
    refcount_hold(&rulebook->owners);
    return rulebook;
}

void rulebook_release(struct rulebook *rulebook)
{
    while (rulebook && refcount_drop(&rulebook->owners)) {
        struct rulebook *lender = rulebook->lender;
        if (!lender) {
            popular_free((struct popular *)rulebook->popular);
            script_rules_free(rulebook->script_rules);
        }
        arena_free(rulebook->arena);
        rulebook = lender;
    }
}

bool rulebook_says_the_same(const struct rulebook *rulebook, const struct rulebook *other)
{
    bool same =
        rulebook->profiles.count == other->profiles.count &&
        popular_says_the_same(rulebook->popular, other->popular) &&
        sha256_eq(script_rules_digest(rulebook->script_rules), script_rules_digest(other->script_rules));
    for (size_t i = 0; same && i < rulebook->profiles.count; i++) {
        const struct profile *ours = &rulebook->profiles.items[i], *theirs = &other->profiles.items[i];
        same = str_eq(ours->name, theirs->name) && sha256_eq(&ours->digest, &theirs->digest);
    }
    return same;
}
