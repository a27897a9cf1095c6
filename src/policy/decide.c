#include "policy/decide.h"

#include "base/clock.h"
#include "base/units.h"

#define ALWAYS_CLEAR INT64_MIN

struct question {
    const struct facts *facts;
    const struct profile *profile;
};

struct check {
    enum rule rule;
    /* The moment from which the rule no longer applies: ALWAYS_CLEAR, a time, or TIME_NEVER. */
    int64_t (*clear_from)(struct question);
    void (*explain)(struct buf *, struct question);
};

static bool is_usable(struct question q, struct date date)
{
    enum unknown_age setting = q.facts->unknown_age ? q.facts->unknown_age : q.profile->unknown_age;
    return date.source == DATE_PUBLISHED ||
           (date.source != DATE_UNKNOWN && setting == UNKNOWN_AGE_FIRST_SEEN);
}

static int64_t of_age_from(struct question q, struct date date, int64_t min_age_ms)
{
    return min_age_ms && is_usable(q, date) && date.source != DATE_BASELINE ? date.ms + min_age_ms
                                                                            : ALWAYS_CLEAR;
}

static struct date first_release(struct question q)
{
    struct date published = q.facts->first_published, seen = q.facts->first_seen;
    if (!is_usable(q, seen))
        return published;
    return is_usable(q, published) && seen.source != DATE_BASELINE && published.ms <= seen.ms ? published
                                                                                              : seen;
}

static void add_date(struct buf *text, struct date date)
{
    buf_addf(text, "%s at %s", date.source == DATE_PUBLISHED ? "published" : "first seen",
             time_text_seconds(date.ms).text);
}

static int64_t not_found_clear_from(struct question q)
{
    return q.facts->listed ? ALWAYS_CLEAR : TIME_NEVER;
}

static void not_found_explain(struct buf *text, struct question q)
{
    (void)q;
    buf_adds(text,
             "it does not exist upstream; check the name and version in the project's own documentation "
             "rather than guessing another");
}

static int64_t integrity_clear_from(struct question q)
{
    return q.facts->hash_conflict ? TIME_NEVER : ALWAYS_CLEAR;
}

static void integrity_explain(struct buf *text, struct question q)
{
    (void)q;
    buf_adds(
        text,
        "its hash is not the one that the upstream lists, or has changed since the gate first fetched it; "
        "stop and tell your security team");
}

static int64_t package_age_clear_from(struct question q)
{
    return of_age_from(q, first_release(q), q.profile->min_package_age_ms);
}

static void package_age_explain(struct buf *text, struct question q)
{
    buf_adds(text, "the package is new, with its earliest listed release ");
    add_date(text, first_release(q));
    buf_addf(text, ", and must be %s old; check that this is the name you meant",
             duration_text(q.profile->min_package_age_ms).text);
}

static int64_t version_age_clear_from(struct question q)
{
    return of_age_from(q, q.facts->date, q.profile->min_version_age_ms);
}

static void version_age_explain(struct buf *text, struct question q)
{
    buf_adds(text, "it was ");
    add_date(text, q.facts->date);
    buf_addf(text, " and must be %s old; use an older version",
             duration_text(q.profile->min_version_age_ms).text);
}

static int64_t unknown_age_clear_from(struct question q)
{
    bool age_matters = q.profile->min_version_age_ms || q.profile->min_package_age_ms;
    return q.facts->listed && age_matters && !is_usable(q, q.facts->date) ? TIME_NEVER : ALWAYS_CLEAR;
}

static void unknown_age_explain(struct buf *text, struct question q)
{
    (void)q;
    buf_adds(text, "the upstream gives no date for it; use another version, or ask the gate's operator for "
                   "unknown_age: first-seen and a cache baseline");
}

static const struct check checks[] = {
    { RULE_NOT_FOUND, not_found_clear_from, not_found_explain },
    { RULE_INTEGRITY, integrity_clear_from, integrity_explain },
    { RULE_PACKAGE_AGE, package_age_clear_from, package_age_explain },
    { RULE_VERSION_AGE, version_age_clear_from, version_age_explain },
    { RULE_UNKNOWN_AGE, unknown_age_clear_from, unknown_age_explain },
};

struct verdict policy_decide(const struct facts *facts, const struct profile *profile, int64_t now_ms)
{
    struct verdict verdict = { .eligible_ms = ALWAYS_CLEAR };
    for (size_t i = 0; i < COUNT(checks); i++) {
        int64_t clear_from = checks[i].clear_from((struct question){ facts, profile });
        rule_set rule = RULE_BIT(checks[i].rule), applying = clear_from > now_ms ? rule : 0;
        if (profile->audited & rule & ~RULES_ALWAYS_ENFORCED) {
            verdict.audited |= applying;
        } else {
            verdict.refused |= applying;
            verdict.eligible_ms = MAX(verdict.eligible_ms, clear_from);
        }
    }
    return verdict;
}

void policy_explain(struct buf *text, const struct facts *facts, const struct profile *profile,
                    const struct verdict *verdict)
{
    for (size_t i = 0; i < COUNT(checks); i++)
        if (checks[i].rule == rules_leading(verdict->refused))
            checks[i].explain(text, (struct question){ facts, profile });
    if (verdict->eligible_ms != TIME_NEVER)
        buf_addf(text, ", or wait until %s", time_text_seconds(verdict->eligible_ms).text);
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
    case RULE_NOT_FOUND:
        return "use-other";
    default:
        return verdict->eligible_ms == TIME_NEVER ? "request-review" : "wait";
    }
}
