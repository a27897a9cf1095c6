#include "policy/question.h"

#include "policy/install_code.h"
#include "policy/pedigree.h"

#define NO_QUESTION ((struct question){ QUESTION_NONE, NULL })

/* A closer look may lift these, or find a graver cause. */
#define RULES_OF_SIGNS (RULES_OF_CODE | RULE_BIT(RULE_PROVENANCE_DOWNGRADE))

static bool is_settled(const struct facts *facts, const struct verdict *verdict)
{
    rule_set open = RULES_OF_SIGNS | (facts->provenance ? RULE_BIT(RULE_PROVENANCE) : 0);
    return !facts->file || verdict->refused & ~open;
}

static bool may_wait(const struct facts *facts, const struct profile *profile, enum rule rule, int64_t now_ms)
{
    return facts_suspect_until(facts, profile) > now_ms && !(facts_waived(facts) & RULE_BIT(rule));
}

static struct question about_contents(const struct facts *facts, const struct profile *profile,
                                      int64_t now_ms)
{
    if (!facts_are_scanned(facts))
        return (struct question){ QUESTION_CONTENTS, facts->file };
    if (!may_wait(facts, profile, RULE_NEW_INSTALL_SCRIPT, now_ms))
        return NO_QUESTION;
    struct gain gain = facts_gain(facts, profile);
    return gain.is_open ? (struct question){ QUESTION_CONTENTS, gain.baseline } : NO_QUESTION;
}

static struct question about_copy(const struct facts *facts, const struct profile *profile,
                                  const struct verdict *verdict)
{
    struct alteration alteration = facts_alteration(facts, profile);
    return alteration.changes_bytes && !alteration.copy && !verdict->refused
               ? (struct question){ QUESTION_COPY, facts->file }
               : NO_QUESTION;
}

static bool is_unverified(const struct facts *facts, int64_t now_ms)
{
    return (facts->file->attestations.len || facts->file->is_signed) &&
           (!facts->provenance || facts->examination->provenance_until_ms <= now_ms);
}

static struct question about_provenance(const struct facts *facts, const struct profile *profile,
                                        int64_t now_ms)
{
    if (!facts_want_provenance(facts, profile))
        return NO_QUESTION;
    if (is_unverified(facts, now_ms))
        return (struct question){ QUESTION_PROVENANCE, facts->file };
    if (!may_wait(facts, profile, RULE_PROVENANCE_DOWNGRADE, now_ms))
        return NO_QUESTION;
    struct facts reference = facts_of(facts->package, facts_downgrade(facts, profile).reference);
    return reference.file && is_unverified(&reference, now_ms)
               ? (struct question){ QUESTION_PROVENANCE, reference.file }
               : NO_QUESTION;
}

struct question question_about_code(const struct facts *facts, const struct profile *profile,
                                    const struct verdict *verdict, int64_t now_ms)
{
    if (is_settled(facts, verdict))
        return NO_QUESTION;
    struct question question = about_contents(facts, profile, now_ms);
    return question.kind ? question : about_copy(facts, profile, verdict);
}

struct question question_about_file(const struct facts *facts, const struct profile *profile,
                                    const struct verdict *verdict, int64_t now_ms)
{
    struct question question = question_about_code(facts, profile, verdict, now_ms);
    return question.kind || is_settled(facts, verdict) ? question : about_provenance(facts, profile, now_ms);
}
