/* What makes the rules about provenance apply, in words. More may have been learned since the verdict, so
 * none of these takes its cause for granted. */
#include "policy/explain.h"
#include "policy/pedigree.h"

#include "base/units.h"
#include "model/source.h"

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
    buf_addf(text, ", so it must be %s old", duration_text(profile->suspect_age_ms).text);
}

void explain_provenance_cause(struct buf *text, const struct facts *facts, const struct profile *profile,
                              enum rule rule)
{
    (rule == RULE_PROVENANCE ? add_provenance : add_downgrade)(text, facts, profile);
}
