#include "policy/decide.h"

#include "base/clock.h"

#define ALWAYS_CLEAR INT64_MIN

struct check {
    enum rule rule;
    /* The moment from which the rule no longer applies: ALWAYS_CLEAR, a time, or TIME_NEVER. */
    int64_t (*clear_from)(const struct facts *, const struct profile *);
};

struct facts facts_of(const struct package_facts *package, const struct listed_file *file)
{
    return (struct facts){
        .package = package,
        .file = file,
        .version = file ? file->version : STR_NONE,
        .url_dependency = file ? file->url_dependency : NULL,
    };
}

static bool is_usable(const struct facts *facts, const struct profile *profile, struct date date)
{
    enum unknown_age setting =
        facts->package->unknown_age ? facts->package->unknown_age : profile->unknown_age;
    return date.source == DATE_PUBLISHED ||
           (date.source != DATE_UNKNOWN && setting == UNKNOWN_AGE_FIRST_SEEN);
}

static int64_t of_age_from(const struct facts *facts, const struct profile *profile, struct date date,
                           int64_t min_age_ms)
{
    bool counts =
        facts->file && min_age_ms && is_usable(facts, profile, date) && date.source != DATE_BASELINE;
    return counts ? date.ms + min_age_ms : ALWAYS_CLEAR;
}

struct date facts_date(const struct facts *facts)
{
    const struct listed_file *file = facts->file;
    return file ? (struct date){ file->date.source, MAX(file->date.ms, file->age_from_ms) }
                : (struct date){ 0 };
}

struct date facts_first_release(const struct facts *facts, const struct profile *profile)
{
    struct date published = facts->package->first_published, seen = facts->package->first_seen;
    if (!is_usable(facts, profile, seen))
        return published;
    bool published_first =
        is_usable(facts, profile, published) && seen.source != DATE_BASELINE && published.ms <= seen.ms;
    return published_first ? published : seen;
}

static int64_t for_good_if(bool applies)
{
    return applies ? TIME_NEVER : ALWAYS_CLEAR;
}

static int64_t as_long_as(const struct entry *entry)
{
    return entry ? entry->expires_ms : ALWAYS_CLEAR;
}

static int64_t deny_list(const struct facts *facts, const struct profile *profile)
{
    (void)profile;
    return as_long_as(standing_denial(&facts->package->standing, facts->version));
}

static int64_t not_allowlisted(const struct facts *facts, const struct profile *profile)
{
    return for_good_if(!standing_admits(&facts->package->standing, profile, facts->version));
}

static int64_t not_found(const struct facts *facts, const struct profile *profile)
{
    (void)profile;
    return for_good_if(facts->package->listing && !facts->file);
}

static int64_t integrity(const struct facts *facts, const struct profile *profile)
{
    (void)profile;
    return for_good_if(facts->hash_conflict);
}

/* Only its owner can add to a scope, so a new package there is as established as the scope is. */
static int64_t package_age(const struct facts *facts, const struct profile *profile)
{
    const struct package_facts *package = facts->package;
    if (package->standing.in_allowed_scope)
        return ALWAYS_CLEAR;
    int64_t own =
        of_age_from(facts, profile, facts_first_release(facts, profile), profile->min_package_age_ms);
    return package->scope_used_ms ? MIN(own, package->scope_used_ms + profile->min_package_age_ms) : own;
}

static int64_t url_dependency(const struct facts *facts, const struct profile *profile)
{
    return for_good_if(facts->url_dependency && profile->url_dependencies != RESPONSE_OFF);
}

static int64_t freeze(const struct facts *facts, const struct profile *profile)
{
    (void)profile;
    return as_long_as(facts->file ? standing_freeze(&facts->package->standing, facts_date(facts)) : NULL);
}

static int64_t version_age(const struct facts *facts, const struct profile *profile)
{
    return of_age_from(facts, profile, facts_date(facts), profile->min_version_age_ms);
}

static int64_t unknown_age(const struct facts *facts, const struct profile *profile)
{
    bool age_matters = profile->min_version_age_ms || profile->min_package_age_ms;
    return for_good_if(facts->file && age_matters && !is_usable(facts, profile, facts->file->date));
}

static int64_t dependency(const struct facts *facts, const struct profile *profile)
{
    (void)profile;
    return facts->flaw ? facts->flaw->clear_ms : ALWAYS_CLEAR;
}

static const struct check checks[] = {
    { RULE_DENY_LIST, deny_list },     { RULE_NOT_ALLOWLISTED, not_allowlisted },
    { RULE_NOT_FOUND, not_found },     { RULE_INTEGRITY, integrity },
    { RULE_PACKAGE_AGE, package_age }, { RULE_URL_DEPENDENCY, url_dependency },
    { RULE_FREEZE, freeze },           { RULE_VERSION_AGE, version_age },
    { RULE_UNKNOWN_AGE, unknown_age }, { RULE_DEPENDENCY, dependency },
};

static rule_set audited_rules(const struct profile *profile)
{
    return profile->audited & ~RULES_ALWAYS_ENFORCED;
}

struct verdict policy_decide(const struct facts *facts, const struct profile *profile, int64_t now_ms)
{
    struct verdict verdict = { .eligible_ms = ALWAYS_CLEAR };
    rule_set waived = standing_waives(&facts->package->standing, facts->version);
    rule_set only_flagged = profile->url_dependencies == RESPONSE_FLAG ? RULE_BIT(RULE_URL_DEPENDENCY) : 0;
    for (size_t i = 0; i < COUNT(checks); i++) {
        rule_set rule = RULE_BIT(checks[i].rule);
        int64_t clear_from = waived & rule ? ALWAYS_CLEAR : checks[i].clear_from(facts, profile);
        rule_set applying = clear_from > now_ms ? rule : 0;
        if (only_flagged & rule) {
            verdict.flagged |= applying;
        } else if (audited_rules(profile) & rule) {
            verdict.audited |= applying;
        } else {
            verdict.refused |= applying;
            verdict.eligible_ms = MAX(verdict.eligible_ms, clear_from);
        }
    }
    return verdict;
}

bool policy_lifts(const struct facts *facts, const struct profile *profile, enum rule rule)
{
    return (standing_waives(&facts->package->standing, facts->version) | audited_rules(profile)) &
           RULE_BIT(rule);
}

const char *verdict_action(const struct verdict *verdict)
{
    switch (rules_leading(verdict->refused)) {
    case RULE_SANDBOX:
    case RULE_READ_ONLY:
    case RULE_INTEGRITY:
        return "stop";
    case RULE_QUOTA:
        return "wait";
    case RULE_DENY_LIST:
    case RULE_NOT_FOUND:
        return "use-other";
    default:
        return verdict->eligible_ms == TIME_NEVER ? "request-review" : "wait";
    }
}
