#include "trust/tally.h"

/* The most telling outcome stays: one that is verified, then one whose builder is known. */
static bool count_unknown(struct tally *tally, const struct inquest *inquest, const struct builder *builder,
                          struct err *err)
{
    struct provenance *found = &tally->found;
    bool has_told_more = found->attestation == PROOF_VERIFIED || found->has_builder;
    if (has_told_more || (found->attestation == PROOF_UNKNOWN_ROOT && !builder))
        return true;
    found->attestation = PROOF_UNKNOWN_ROOT;
    found->has_builder = builder && !(inquest->unknown_kinds & 1U << ANCHOR_CERTIFICATE_AUTHORITY);
    if (found->has_builder)
        found->builder = *builder;
    return arena_copy(tally->fields.arena, str_from(inquest->unknown), &found->reason, err);
}

static bool count_verified(struct provenance *found, const struct builder *builder, struct err *err)
{
    struct str earlier = found->attestation == PROOF_VERIFIED ? found->builder.source : STR_NONE;
    if (earlier.len && builder && builder->source.len && !str_eq(earlier, builder->source))
        return err_set(err, ERR_MISMATCH,
                       "the attestations name different repositories: " STR_FMT " and " STR_FMT,
                       STR_ARG(earlier), STR_ARG(builder->source));
    if (earlier.len)
        return true;
    *found = (struct provenance){ .attestation = PROOF_VERIFIED, .has_builder = builder != NULL };
    if (builder)
        found->builder = *builder;
    return true;
}

static bool check_demand(const char *what, struct str demanded, struct str found, struct err *err)
{
    if (!demanded.len || str_eq(demanded, found))
        return true;
    return found.len ? err_set(err, ERR_MISMATCH, "it has another %s: " STR_FMT, what, STR_ARG(found))
                     : err_set(err, ERR_MISMATCH, "it names no %s", what);
}

static bool check_demands(const struct demands *demands, const struct builder *builder, struct err *err)
{
    return check_demand("source", demands->source, builder->source, err) &&
           check_demand("identity", demands->identity, builder->identity, err) &&
           check_demand("issuer", demands->issuer, builder->issuer, err);
}

bool tally_add(struct tally *tally, const struct bundle *bundle, bool vouches, struct identity *identity,
               struct err *err)
{
    struct inquest inquest = { .arena = tally->fields.arena, .trust = tally->trust };
    if (++tally->count > ATTESTATION_COUNT_MAX)
        return err_set(err, ERR_INVALID, "there are over %d attestations", ATTESTATION_COUNT_MAX);
    if (!sigstore_verify(&inquest, bundle, tally->artifact, tally->demands.key, identity, err))
        return false;
    const struct builder *builder = vouches && bundle->certificate.len ? &identity->builder : NULL;
    if (builder && !check_demands(&tally->demands, builder, err))
        return false;
    if (inquest.unknown_kinds)
        return count_unknown(tally, &inquest, builder, err);
    return !vouches || count_verified(&tally->found, builder, err);
}
