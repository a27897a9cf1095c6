/* A registry's answer to /-/npm/v1/attestations/NAME@VERSION. */
#include "trust/statement.h"
#include "trust/tally.h"

static bool add_attestation(struct tally *tally, struct str item, struct err *err)
{
    struct fields *fields = &tally->fields;
    struct str announced = fields_text(fields, item, "predicateType");
    struct bundle bundle = bundle_read(fields, fields_object(fields, item, "bundle"));
    if (!bundle.statement.len)
        fields_fail(fields, item, "the bundle has no dsseEnvelope");
    struct statement statement = statement_read(fields, bundle.statement, tally->artifact);
    if (fields->failed)
        return false;
    if (!str_eq(announced, statement.predicate_type))
        return err_set(err, ERR_MISMATCH, "predicateType is not that of the signed statement");
    /* The registry's own publish attestation says nothing of who built the package. */
    bool vouches = bundle.certificate.len && statement_is_slsa_provenance(&statement);
    struct identity identity;
    return subject_check_npm(fields->arena, &statement.subjects[0], tally->artifact, err) &&
           tally_add(tally, &bundle, vouches, &identity, err);
}

bool tally_npm(struct tally *tally, struct str root, struct err *err)
{
    struct fields *fields = &tally->fields;
    if (!fields_optional(fields, root, "attestations").len)
        fields_fail(fields, root, "attestations is missing");
    str_list items = fields_items(fields, root, "attestations", ATTESTATION_COUNT_MAX);
    for (size_t i = 0; i < items.count; i++)
        if (!add_attestation(tally, items.items[i], err))
            return err_wrap(err, "attestation %zu", i + 1);
    return !fields->failed;
}
