#include "policy/pedigree.h"

static bool is_pin(const struct entry *entry, const struct facts *facts)
{
    return entry->source.len && entry_covers(entry, facts->version);
}

const struct entry *facts_source_pin(const struct facts *facts)
{
    const entry_list *entries = &facts->package->standing.entries;
    for (size_t i = 0; facts->file && i < entries->count; i++)
        if (is_pin(entries->items[i], facts))
            return entries->items[i];
    return NULL;
}

bool facts_want_provenance(const struct facts *facts, const struct profile *profile)
{
    return facts->file && (profile->provenance != PROVENANCE_OFF || facts_source_pin(facts));
}

static const struct builder *builder_of(const struct facts *facts)
{
    return facts->provenance && facts->provenance->has_builder ? &facts->provenance->builder : NULL;
}

struct str facts_source(const struct facts *facts)
{
    return builder_of(facts) ? builder_of(facts)->source : facts->file->source;
}

/* A workflow may be pinned by its path or by its file's name. */
static bool fits_pin(const struct facts *facts, const struct entry *pin)
{
    const struct builder *builder = builder_of(facts);
    if (!builder)
        return !facts->file->source.len || str_eq(facts->file->source, pin->source);
    struct str workflow =
        str_contains(pin->workflow, "/") ? builder->workflow : str_after_last(builder->workflow, '/');
    return str_eq(builder->source, pin->source) && (!pin->workflow.len || str_eq(workflow, pin->workflow));
}

static bool fits_a_pin(const struct facts *facts)
{
    const entry_list *entries = &facts->package->standing.entries;
    for (size_t i = 0; i < entries->count; i++)
        if (is_pin(entries->items[i], facts) && fits_pin(facts, entries->items[i]))
            return true;
    return false;
}

static bool are_different(struct str a, struct str b)
{
    return a.len && b.len && !str_eq(a, b);
}

enum provenance_fault facts_provenance_fault(const struct facts *facts, const struct profile *profile)
{
    const struct provenance *provenance = facts->provenance;
    if (!facts_want_provenance(facts, profile))
        return PROVENANCE_FINE;
    if (provenance && provenance_is_invalid(provenance))
        return PROVENANCE_INVALID;
    if (are_different(facts_source(facts), facts->file->source))
        return PROVENANCE_NOT_AS_CLAIMED;
    bool is_pinned = facts_source_pin(facts);
    bool is_attested = provenance ? provenance->attestation == PROOF_VERIFIED : facts->file->attestations.len;
    if (!is_attested && (is_pinned || profile->provenance == PROVENANCE_REQUIRE))
        return PROVENANCE_MISSING;
    return is_pinned && !fits_a_pin(facts) ? PROVENANCE_NOT_AS_PINNED : PROVENANCE_FINE;
}

/* A log that the trust root has yet to learn of takes nothing away here, or its start would hold back every
 * package. The certificate still has to come from a known authority. */
static bool has_builder_or_may(const struct facts *facts)
{
    return facts->provenance ? facts->provenance->has_builder : facts->file->attestations.len;
}

/* A repository keeps its number when it is renamed, and one that takes over the old name has another. */
static bool has_moved(const struct facts *facts, const struct facts *reference)
{
    const struct builder *now = builder_of(facts), *then = builder_of(reference);
    if (!now || !then)
        return are_different(facts_source(facts), facts_source(reference));
    if (now->source_id.len && then->source_id.len)
        return !str_eq(now->source_id, then->source_id) || !str_eq(now->issuer, then->issuer);
    return now->source.len || then->source.len ? !str_eq(now->source, then->source)
                                               : !str_eq(now->identity, then->identity);
}

/* An attested release counts in its own line for good, and in the next until that has stood without. */
static const struct release *find_reference(const struct release *release, const struct profile *profile)
{
    const struct release *last = release->is_prerelease ? NULL : release->last_attested;
    if (!last)
        return NULL;
    const struct release *baseline = release_baseline(release, profile->suspect_age_ms);
    if (last->depth < baseline->depth &&
        !str_eq(file_line(last->files.items[0]), file_line(release->files.items[0])))
        return NULL;
    if (baseline->is_attested)
        return baseline;
    return baseline->last_attested ? baseline->last_attested : release->first_attested;
}

struct downgrade facts_downgrade(const struct facts *facts, const struct profile *profile)
{
    const struct release *release =
        profile->provenance >= PROVENANCE_NO_DOWNGRADE ? facts_release(facts) : NULL;
    const struct release *attested = release ? find_reference(release, profile) : NULL;
    if (!attested)
        return (struct downgrade){ 0 };
    struct facts reference = facts_of(facts->package, release_counterpart(attested, facts->file));
    struct downgrade downgrade = { .reference = reference.file };
    if (!has_builder_or_may(&reference))
        return downgrade;
    if (has_builder_or_may(facts))
        downgrade.kind = has_moved(facts, &reference) ? DOWNGRADE_MOVED : DOWNGRADE_NONE;
    else if (reference.provenance ||
             !facts->file->attestations.len) /* a mirror may list all and serve none */
        downgrade.kind = DOWNGRADE_UNATTESTED;
    return downgrade;
}
