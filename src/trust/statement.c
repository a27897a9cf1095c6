#include "trust/statement.h"

static const char *const statement_types[] = { "https://in-toto.io/Statement/v1",
                                               "https://in-toto.io/Statement/v0.1" };
static const char *const provenance_types[] = { "https://slsa.dev/provenance/v1",
                                                "https://slsa.dev/provenance/v0.2" };

static bool has_digests_of(struct fields *fields, struct str digests, const struct artifact *artifact)
{
    bool agrees = false;
    for (size_t i = 0; i < COUNT(artifact->digests); i++) {
        const struct digest *own = &artifact->digests[i];
        struct str hex = own->kind >= DIGEST_SHA256
                             ? fields_optional_text(fields, digests, digest_name(own->kind))
                             : STR_NONE;
        struct digest stated;
        if (hex.len && !(digest_from_hex(own->kind, hex, &stated) && digest_eq(&stated, own)))
            return false;
        agrees = agrees || hex.len;
    }
    return agrees;
}

struct statement statement_read(struct fields *fields, struct str payload, const struct artifact *artifact)
{
    struct statement statement = { 0 };
    if (fields->failed)
        return statement;
    struct str root = fields_document(fields, payload);
    if (!str_is_any(fields_text(fields, root, "_type"), statement_types, COUNT(statement_types)))
        fields_fail(fields, root, "_type is not that of an in-toto statement");
    statement.predicate_type = fields_text(fields, root, "predicateType");
    statement.predicate = fields_optional(fields, root, "predicate");
    str_list items = fields_items(fields, root, "subject", SUBJECTS_MAX);
    if (!items.count)
        fields_fail(fields, root, "subject is missing");
    statement.subjects = fields_array(fields, items.count, sizeof *statement.subjects);
    for (size_t i = 0; statement.subjects && i < items.count; i++) {
        struct subject *subject = &statement.subjects[statement.subject_count++];
        subject->name = fields_optional_text(fields, items.items[i], "name");
        subject->is_artifact =
            has_digests_of(fields, fields_optional(fields, items.items[i], "digest"), artifact);
    }
    if (fields->failed)
        err_wrap(fields->err, "the statement");
    return statement;
}

bool statement_is_slsa_provenance(const struct statement *statement)
{
    return str_is_any(statement->predicate_type, provenance_types, COUNT(provenance_types));
}
