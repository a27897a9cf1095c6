/* What makes the rules about install-time code and provenance apply, in words. More may have been learned
 * since the verdict, so none of these takes its cause for granted. */
#include "policy/explain.h"
#include "policy/install_code.h"
#include "policy/pedigree.h"

#include "base/units.h"
#include "model/source.h"

#include <inttypes.h>

void buf_add_hook(struct buf *text, const struct hook *hook)
{
    buf_adds(text, route_word(hook->route));
    if (hook->path.len && (!hook->text.len || hook->route > ROUTE_POSTINSTALL)) {
        buf_adds(text, " in ");
        buf_add_quote(text, hook->path);
    }
    if (hook->text.len) {
        buf_adds(text, " '");
        buf_add_quote(text, hook->text);
        buf_addc(text, '\'');
    }
}

void buf_add_script_finding(struct buf *text, const struct script_finding *finding)
{
    buf_add_quote(text, finding->rule);
    buf_addf(text, " (%s) at ", severity_word(finding->severity));
    buf_add_quote(text, finding->path.len ? finding->path : STR("its listing"));
    buf_addf(text, ":%" PRId64 ", '", finding->line);
    buf_add_quote(text, finding->excerpt);
    buf_adds(text, "': ");
    struct str reason = finding->reason;
    str_eat_suffix(&reason, ".");
    buf_add_quote(text, reason);
}

static void add_code(struct buf *text, const struct facts *facts)
{
    const struct inspection *inspection = facts->inspection;
    buf_adds(text, "code that runs at install time (");
    if (inspection && inspection->hooks.count)
        buf_add_hook(text, inspection->hooks.items);
    else
        buf_add_routes(text, facts_routes(facts));
    if (inspection && inspection->hooks.count > 1)
        buf_addf(text, " and %zu more", inspection->hooks.count - 1);
    buf_addc(text, ')');
}

static void add_install_script(struct buf *text, const struct facts *facts, const struct profile *profile)
{
    if (facts->inspection && facts->inspection->defect.len) {
        buf_adds(text, "what it runs at install time cannot be known");
    } else if (facts_routes(facts) & ROUTE_BIT(ROUTE_BUILD)) {
        buf_addf(text,
                 "it is an sdist, whose build runs its code, and the profile " STR_FMT " allows only wheels",
                 STR_ARG(profile->name));
    } else {
        buf_adds(text, "it has ");
        add_code(text, facts);
        buf_addf(text, ", which the profile " STR_FMT " %s", STR_ARG(profile->name),
                 facts->expectation ? "strips" : "does not allow");
    }
    if (facts->expectation == EXPECTS_AS_LISTED)
        buf_adds(text, ", and that was found only now, after the original's hash was listed");
    if (facts->expectation == EXPECTS_OTHER_HASH)
        buf_adds(text, ", so it cannot have the hash that the lockfile or a cached listing pins");
}

static void add_wait(struct buf *text, const struct profile *profile)
{
    buf_addf(text, ", so it must be %s old", duration_text(profile->suspect_age_ms).text);
}

static void add_gain(struct buf *text, const struct facts *facts, const struct profile *profile)
{
    struct gain gain = facts_gain(facts, profile);
    buf_adds(text, "it has gained install-time code");
    if (gain.routes) {
        buf_adds(text, " (");
        buf_add_routes(text, gain.routes);
        buf_addf(text, ") that " STR_FMT " did not have", STR_ARG(gain.baseline->version));
    }
    add_wait(text, profile);
}

static void add_source(struct buf *text, const struct facts *facts)
{
    const struct provenance *provenance = facts->provenance;
    bool has_builder = provenance && provenance->has_builder;
    buf_add_quote(text, facts_source(facts).len || !has_builder ? facts_source(facts)
                                                                : provenance->builder.identity);
}

static void add_unpinned(struct buf *text, const struct facts *facts)
{
    const struct entry *pin = facts_source_pin(facts);
    buf_adds(text, "it comes from ");
    add_source(text, facts);
    if (facts->provenance && !issuer_speaks_for(facts->provenance->builder.issuer, facts_source(facts))) {
        buf_adds(text, " only by the word of ");
        buf_add_quote(text, facts->provenance->builder.issuer);
    } else if (facts->provenance && pin->workflow.len) {
        buf_adds(text, " by ");
        buf_add_quote(text, facts->provenance->builder.workflow);
    }
}

static void add_missing(struct buf *text, const struct facts *facts)
{
    bool is_unknown = facts->provenance && facts->provenance->attestation == PROOF_UNKNOWN_ROOT;
    buf_adds(text, is_unknown ? "its attestation counts as none (" : "it has no attestation");
    if (is_unknown) {
        buf_add_sentence(text, facts->provenance->reason);
        buf_addc(text, ')');
    }
}

static void add_demand(struct buf *text, const struct facts *facts, const struct profile *profile)
{
    const struct entry *pin = facts_source_pin(facts);
    if (!pin) {
        buf_addf(text, ", and the profile " STR_FMT " requires one", STR_ARG(profile->name));
        return;
    }
    buf_adds(text, ", but ");
    buf_add_entry_place(text, pin);
    buf_addf(text, " pins it to " STR_FMT "%s", STR_ARG(pin->source), pin->workflow.len ? " by " : "");
    buf_add_quote(text, pin->workflow);
}

static void add_provenance(struct buf *text, const struct facts *facts, const struct profile *profile)
{
    switch (facts_provenance_fault(facts, profile)) {
    case PROVENANCE_INVALID:
        buf_adds(text, "its provenance is invalid: ");
        buf_add_sentence(text, facts->provenance->reason);
        return;
    case PROVENANCE_NOT_AS_CLAIMED:
        buf_addf(text, "it names " STR_FMT " as its repository, but was built in ",
                 STR_ARG(facts->file->source));
        add_source(text, facts);
        return;
    case PROVENANCE_NOT_AS_PINNED:
        add_unpinned(text, facts);
        break;
    default:
        add_missing(text, facts);
    }
    add_demand(text, facts, profile);
}

static void add_downgrade(struct buf *text, const struct facts *facts, const struct profile *profile)
{
    struct downgrade downgrade = facts_downgrade(facts, profile);
    struct facts reference = facts_of(facts->package, downgrade.reference);
    if (downgrade.kind == DOWNGRADE_MOVED) {
        buf_adds(text, "it comes from ");
        add_source(text, facts);
        buf_addf(text, ", which is not the repository of " STR_FMT " (", STR_ARG(reference.version));
        add_source(text, &reference);
        buf_addc(text, ')');
    } else {
        add_missing(text, facts);
        buf_addf(text, ", though " STR_FMT " had one", STR_ARG(reference.version));
    }
    add_wait(text, profile);
}

void explain_examined_cause(struct buf *text, const struct facts *facts, const struct profile *profile,
                            enum rule rule)
{
    switch (rule) {
    case RULE_ARCHIVE:
        buf_adds(text, "it is not an archive that can be safely installed: ");
        buf_add_sentence(text, facts->inspection ? facts->inspection->defect : STR_NONE);
        break;
    case RULE_SCRIPT_RISK:
        buf_adds(text, "its install-time code matches the script rule ");
        if (facts_risk(facts))
            buf_add_script_finding(text, facts_risk(facts));
        break;
    case RULE_INSTALL_SCRIPT:
        add_install_script(text, facts, profile);
        break;
    case RULE_NEW_INSTALL_SCRIPT:
        add_gain(text, facts, profile);
        break;
    case RULE_PROVENANCE:
        add_provenance(text, facts, profile);
        break;
    default:
        add_downgrade(text, facts, profile);
    }
}
