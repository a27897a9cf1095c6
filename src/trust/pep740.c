/* A Python index's provenance object, or one attestation out of it. */
#include "base/scan.h"
#include "trust/statement.h"
#include "trust/tally.h"

static const struct forge {
    const char *kind, *issuer, *site;
    const char *workflow_member, *workflow_folder;
} forges[] = {
    { "GitHub", GITHUB_ISSUER, "https://github.com/", "workflow", ".github/workflows/" },
    { "GitLab", GITLAB_ISSUER, "https://gitlab.com/", "workflow_filepath", "" },
};

static bool is_on_forge(struct fields *fields, struct str publisher, const struct forge *forge,
                        const struct identity *identity)
{
    struct str repository = identity->repository_url, workflow = identity->builder.workflow;
    return str_is(identity->builder.issuer, forge->issuer) && str_eat(&repository, forge->site) &&
           str_eq_nocase(repository, fields_text(fields, publisher, "repository")) &&
           str_eat(&workflow, forge->workflow_folder) &&
           str_eq(workflow, fields_text(fields, publisher, forge->workflow_member));
}

/* For a kind that we do not know, only the certificate speaks. */
static bool is_publisher(struct fields *fields, struct str publisher, const struct identity *identity)
{
    struct str kind = fields_text(fields, publisher, "kind");
    for (size_t i = 0; i < COUNT(forges); i++)
        if (str_is_nocase(kind, forges[i].kind))
            return is_on_forge(fields, publisher, &forges[i], identity);
    return !str_is_nocase(kind, "Google") ||
           (str_is(identity->builder.issuer, "https://accounts.google.com") &&
            str_eq(identity->builder.identity, fields_text(fields, publisher, "email")));
}

/* The index's host stands in the middle of the type. */
static bool is_publish_attestation(const struct statement *statement)
{
    struct str host = statement->predicate_type, predicate = statement->predicate;
    struct scan members = scan_object(predicate);
    struct scan_member member;
    return str_eat(&host, "https://docs.") && str_eat_suffix(&host, "/attestations/publish/v1") &&
           str_is_word(host, ".-") &&
           (!predicate.len || (scan_is_object(predicate) && !scan_member(&members, &member)));
}

static bool add_attestation(struct tally *tally, struct str attestation, struct str publisher,
                            struct err *err)
{
    struct fields *fields = &tally->fields;
    struct bundle bundle = bundle_read_pep740(fields, attestation);
    struct statement statement = statement_read(fields, bundle.statement, tally->artifact);
    struct identity identity;
    if (fields->failed)
        return false;
    if (statement.subject_count != 1)
        return err_set(err, ERR_INVALID, "the statement has more than one subject");
    if (!statement_is_slsa_provenance(&statement) && !is_publish_attestation(&statement))
        return err_set(err, ERR_INVALID,
                       "the statement is neither SLSA provenance nor a publish attestation");
    if (!subject_check_python(fields->arena, &statement.subjects[0], tally->artifact, err) ||
        !tally_add(tally, &bundle, true, &identity, err))
        return false;
    if (publisher.len && !is_publisher(fields, publisher, &identity))
        fields_fail(fields, publisher, "the publisher is not the certificate's holder");
    return !fields->failed;
}

static bool add_group(struct tally *tally, struct str group, struct err *err)
{
    struct fields *fields = &tally->fields;
    struct str publisher = fields_object(fields, group, "publisher");
    if (!fields_optional(fields, group, "attestations").len)
        fields_fail(fields, group, "attestations is missing");
    str_list items = fields_items(fields, group, "attestations", ATTESTATION_COUNT_MAX);
    for (size_t i = 0; i < items.count; i++) {
        size_t number = tally->count + 1;
        if (!add_attestation(tally, items.items[i], publisher, err))
            return err_wrap(err, "attestation %zu", number);
    }
    return !fields->failed;
}

bool tally_pep740(struct tally *tally, struct str root, struct err *err)
{
    struct fields *fields = &tally->fields;
    if (!fields_optional(fields, root, "attestation_bundles").len)
        return add_attestation(tally, root, STR_NONE, err);
    if (!str_is(fields_optional(fields, root, "version"), "1"))
        fields_fail(fields, root, "the provenance object's version is not 1");
    str_list groups = fields_items(fields, root, "attestation_bundles", ATTESTATION_COUNT_MAX);
    for (size_t i = 0; i < groups.count; i++)
        if (!add_group(tally, groups.items[i], err))
            return false;
    return !fields->failed;
}
