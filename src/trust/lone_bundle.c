/* A Sigstore bundle that stands alone, for a file of any kind. */
#include "model/dist_file.h"
#include "trust/statement.h"
#include "trust/tally.h"

static bool check_subject(const struct tally *tally, const struct subject *subject, struct err *err)
{
    const struct artifact *artifact = tally->artifact;
    struct dist_file file;
    if (str_is(tally->demands.ecosystem, "npm"))
        return subject_check_npm(tally->fields.arena, subject, artifact, err);
    if (tally->demands.ecosystem.len || dist_file_parse(artifact->file_name, &file, err))
        return subject_check_python(tally->fields.arena, subject, artifact, err);
    return subject_check_bytes(subject, err);
}

static bool check_statement(struct tally *tally, struct str payload, struct err *err)
{
    struct statement statement = statement_read(&tally->fields, payload, tally->artifact);
    if (tally->fields.failed)
        return false;
    const struct subject *nearest = &statement.subjects[0];
    for (size_t i = 0; i < statement.subject_count; i++) {
        if (!statement.subjects[i].is_artifact)
            continue;
        nearest = &statement.subjects[i];
        if (check_subject(tally, nearest, err))
            return true;
    }
    return check_subject(tally, nearest, err);
}

bool tally_bundle(struct tally *tally, struct str root, struct err *err)
{
    struct bundle bundle = bundle_read(&tally->fields, root);
    struct identity identity;
    return !tally->fields.failed &&
           (!bundle.statement.len || check_statement(tally, bundle.statement, err)) &&
           tally_add(tally, &bundle, bundle.certificate.len || tally->demands.key.len, &identity, err);
}
