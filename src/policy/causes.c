/* What makes each rule apply, in words. */
#include "policy/explain.h"

#include "base/clock.h"
#include "base/units.h"

#include <inttypes.h>

static void add_date(struct buf *text, struct date date)
{
    buf_addf(text, "%s at %s", date.source == DATE_PUBLISHED ? "published" : "first seen",
             time_text_seconds(date.ms).text);
}

static void add_reason(struct buf *text, const struct entry *entry)
{
    if (!entry->reason.len)
        return;
    buf_adds(text, ", with the reason '");
    buf_add_quote(text, entry->reason);
    buf_addc(text, '\'');
}

/* Ends in the subject of what is said next. */
static void add_stowaway(struct buf *text, const struct facts *facts)
{
    const struct passenger *passenger = facts->stowaway.passenger;
    buf_adds(text, passenger->is_bundled ? "it bundles " : "its own manifest says that it is ");
    buf_addf(text, STR_FMT "%s", STR_ARG(passenger->name),
             facts->package->ecosystem->dialect->version_marker);
    buf_add_quote(text, passenger->version);
    buf_adds(text, ", which");
}

static void add_denial(struct buf *text, const struct facts *facts)
{
    const struct entry *entry = standing_denial(&facts->package->standing, facts->version);
    if (entry) {
        buf_adds(text, "it");
    } else {
        entry = facts->stowaway.denial;
        add_stowaway(text, facts);
    }
    if (entry->list.len)
        buf_addf(text, " is denied by line %" PRId64 " of the allowlist " STR_FMT, entry->line,
                 STR_ARG(entry->list));
    else
        buf_adds(text, " is denied in every profile");
    add_reason(text, entry);
}

static void add_exclusion(struct buf *text, const struct facts *facts, const struct profile *profile)
{
    const entry_list *entries = &facts->package->standing.entries;
    for (size_t i = 0; i < entries->count; i++) {
        if (entries->items[i]->verb == VERB_ALLOW) {
            buf_adds(text, "this version is outside the allowed range, ");
            buf_add_quote(text, entries->items[i]->range_text);
            return;
        }
    }
    buf_addf(text, "it is on no allowlist of the profile " STR_FMT "%s", STR_ARG(profile->name),
             profile->admit == ADMIT_CLOSURE ? ", and no allowed package depends on it" : "");
}

static void add_horizon(struct buf *text, const struct facts *facts)
{
    const struct standing *standing = &facts->package->standing;
    if (standing->is_in_replay && !facts_replayed(facts)) {
        buf_adds(text, "it is not in the SBOM that this sandbox replays");
        return;
    }
    buf_adds(text, "it was ");
    add_date(text, facts->file->date);
    buf_addf(text, ", and this sandbox sees the registry as of %s",
             time_text_seconds(standing->as_of_ms).text);
}

static void add_url_dependency(struct buf *text, const struct facts *facts, const struct profile *profile)
{
    const struct need *need = facts->url_dependency;
    const struct stray *stray =
        need ? &(struct stray){ need->name, need->range } : facts_stray(facts, profile);
    if (!stray) /* by now it is known to be stripped */
        return;
    if (facts->file) {
        buf_adds(text, need                                        ? "it"
                       : stray == &facts->inspection->locked_stray ? "its shrinkwrap"
                                                                   : "a package that it bundles");
        buf_adds(text, " takes ");
        buf_add_quote(text, stray->name.len ? stray->name : STR("a dependency"));
    } else {
        buf_adds(text, "it comes");
    }
    buf_adds(text, " from ");
    buf_add_address(text, stray->address);
    buf_adds(text, ", which goes around the gate");
}

static void add_freeze(struct buf *text, const struct facts *facts)
{
    const struct entry *entry = standing_freeze(&facts->package->standing, facts_date(facts));
    buf_adds(text, "it was ");
    add_date(text, facts_date(facts));
    buf_addf(text, ", and all of %s from %s on is frozen", entry->dialect->id,
             time_text_seconds(entry->since_ms).text);
    add_reason(text, entry);
}

static void add_advisory(struct buf *text, const struct advisory *advisory)
{
    buf_add_quote(text, advisory->id);
    if (!advisory->is_malware)
        buf_addf(text, " (%s)", severity_word(advisory->severity));
    if (advisory->summary.len) {
        buf_adds(text, ", '");
        buf_add_quote(text, advisory->summary);
        buf_addc(text, '\'');
    }
}

static void add_if_any(struct buf *text, const char *words, const struct advisory *advisory)
{
    if (advisory) {
        buf_adds(text, words);
        add_advisory(text, advisory);
    }
}

static void add_malware(struct buf *text, const struct facts *facts)
{
    const struct advisory *own = facts_exposure(facts).malware;
    if (own || !facts->stowaway.passenger) {
        add_if_any(text, "it is known malware by ", own);
        return;
    }
    add_stowaway(text, facts);
    add_if_any(text, " is known malware by ", facts->stowaway.passenger->malware);
}

static void add_own_cause(struct buf *text, const struct facts *facts, const struct profile *profile,
                          enum rule rule)
{
    switch (rule) {
    case RULE_DENY_LIST:
        add_denial(text, facts);
        break;
    case RULE_NOT_ALLOWLISTED:
        if (facts_are_beyond_horizon(facts))
            add_horizon(text, facts);
        else
            add_exclusion(text, facts, profile);
        break;
    case RULE_NOT_FOUND:
        buf_adds(text, facts->version.len || !facts->package->listing->files.count
                           ? "it does not exist upstream"
                           : "the upstream has no such release");
        add_if_any(text, ", and was malware by ", facts_exposure(facts).malware);
        break;
    case RULE_MALWARE:
        add_malware(text, facts);
        break;
    case RULE_PHANTOM:
        buf_addf(text, "the name did not exist when it was asked for at %s, and appeared at %s",
                 time_text_seconds(facts->package->missed_ms).text,
                 time_text_seconds(facts_appeared_ms(facts->package)).text);
        break;
    case RULE_LOOKALIKE:
        buf_addf(text, "its name %s " STR_FMT ", and it is neither popular nor known to be two years old",
                 facts->package->imitation.how, STR_ARG(facts->package->imitation.name));
        break;
    case RULE_OBSCURE:
        buf_adds(text, "it is neither popular, nor known to be a year old, nor needed by an allowed package");
        break;
    case RULE_VULNERABILITY:
        add_if_any(text, "it has the vulnerability ", facts_exposure(facts).worst);
        break;
    case RULE_LICENSE:
        buf_adds(text, "its licence, ");
        buf_add_quote(text, facts->denied_license);
        buf_addf(text, ", is denied by the profile " STR_FMT, STR_ARG(profile->name));
        break;
    case RULE_INTEGRITY:
        buf_adds(text,
                 facts_replayed(facts)
                     ? "its hash is not the one in the SBOM that this sandbox replays, or not the one that "
                       "the upstream lists"
                     : "its hash is not the one that the upstream lists, or has changed since the gate first "
                       "fetched it");
        break;
    case RULE_PACKAGE_AGE:
        buf_adds(text, "the package is new, with its earliest listed release ");
        add_date(text, facts_first_release(facts, profile));
        buf_addf(text, ", and must be %s old", duration_text(profile->min_package_age_ms).text);
        break;
    case RULE_URL_DEPENDENCY:
        add_url_dependency(text, facts, profile);
        break;
    case RULE_FREEZE:
        add_freeze(text, facts);
        break;
    case RULE_VERSION_AGE:
        buf_adds(text, "it was ");
        add_date(text, facts_date(facts));
        buf_addf(text, " and must be %s old", duration_text(profile->min_version_age_ms).text);
        break;
    case RULE_UNKNOWN_AGE:
        buf_adds(text, "the upstream gives no date for it");
        break;
    case RULE_PROVENANCE:
    case RULE_PROVENANCE_DOWNGRADE:
        explain_provenance_cause(text, facts, profile, rule);
        break;
    default:
        explain_code_cause(text, facts, profile, rule);
    }
    if (RULE_BIT(rule) & RULES_OF_YOUTH)
        add_if_any(text, ", though it is the fix for ", facts_exposure(facts).fixes);
}

void explain_cause(struct buf *text, const struct facts *facts, const struct profile *profile, enum rule rule)
{
    if (rule != RULE_DEPENDENCY) {
        add_own_cause(text, facts, profile, rule);
        return;
    }
    enum rule culprits = rules_leading(facts->flaw->verdict.refused);
    buf_add_path(text, &facts->flaw->path);
    buf_adds(text, ": ");
    add_own_cause(text, &facts->flaw->culprit, profile, culprits);
    buf_addf(text, " (%s)", rule_id(culprits));
}
