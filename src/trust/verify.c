#include "trust/verify.h"

#include "base/scan.h"
#include "base/text.h"
#include "trust/npm_signatures.h"
#include "trust/tally.h"

#include <openssl/err.h>

#define SCRATCH_MAX (16 * ATTESTATIONS_MAX)

/* One line, whatever outside text went into it. */
static bool keep_reason(struct arena *arena, struct str reason, struct str *out, struct err *err)
{
    struct buf line = buf_start(arena, 8 * reason.len);
    buf_add_printable(&line, reason);
    if (!buf_finish(&line, out, err))
        return false;
    *out = utf8_head(*out, PROVENANCE_TEXT_MAX);
    return true;
}

static bool keep_builder(struct arena *arena, struct builder *builder, struct err *err)
{
    struct str *texts[] = { &builder->source, &builder->source_id, &builder->workflow, &builder->ref,
                            &builder->commit, &builder->identity,  &builder->issuer };
    for (size_t i = 0; i < COUNT(texts); i++)
        if (!arena_copy(arena, *texts[i], texts[i], err))
            return false;
    return true;
}

/* A fault of our own is no verdict on the evidence. */
static bool is_verdict(const struct err *cause, struct err *err)
{
    if (cause->kind == ERR_SYSTEM)
        *err = *cause;
    return cause->kind != ERR_SYSTEM;
}

bool verify_npm_signatures(struct arena *arena, const struct trust *trust, const struct artifact *artifact,
                           struct str signatures, struct str integrity, struct provenance *provenance,
                           struct err *err)
{
    AUTO(arena_free) struct arena *scratch = arena_new(SCRATCH_MAX, err);
    if (!scratch)
        return false;
    struct inquest inquest = { .arena = scratch, .trust = trust };
    struct err cause;
    size_t verified = 0;
    bool is_sound = npm_signatures_verify(&inquest, artifact, signatures, integrity, &verified, &cause);
    ERR_clear_error();
    if (!is_sound) {
        provenance->signature = PROOF_INVALID;
        err_wrap(&cause, "the registry's signature");
        return is_verdict(&cause, err) && keep_reason(arena, str_from(cause.text), &provenance->reason, err);
    }
    provenance->signature = verified                ? PROOF_VERIFIED
                            : inquest.unknown_kinds ? PROOF_UNKNOWN_ROOT
                                                    : PROOF_NONE;
    return provenance->signature != PROOF_UNKNOWN_ROOT || provenance->attestation == PROOF_INVALID ||
           keep_reason(arena, str_from(inquest.unknown), &provenance->reason, err);
}

static bool read_document(struct tally *tally, tally_reader *read, struct str document, struct err *cause)
{
    if (document.len > ATTESTATIONS_MAX)
        return err_set(cause, ERR_TOO_BIG, "the attestations are over %zu MiB", ATTESTATIONS_MAX / MIB);
    struct str root = fields_document(&tally->fields, document);
    bool is_sound = !tally->fields.failed && read(tally, root, cause);
    ERR_clear_error();
    return is_sound;
}

static bool judge(struct arena *arena, struct tally *tally, tally_reader *read, struct str document,
                  struct provenance *provenance, struct err *err)
{
    AUTO(arena_free) struct arena *scratch = arena_new(SCRATCH_MAX, err);
    struct provenance *found = &tally->found;
    struct err cause;
    if (!scratch)
        return false;
    tally->fields = (struct fields){ .arena = scratch, .err = &cause };
    if (!read_document(tally, read, document, &cause)) {
        if (!is_verdict(&cause, err))
            return false;
        *found = (struct provenance){ .attestation = PROOF_INVALID, .reason = str_from(cause.text) };
    }
    provenance->attestation = found->attestation;
    provenance->has_builder = found->has_builder;
    provenance->builder = found->builder;
    return keep_builder(arena, &provenance->builder, err) &&
           (!found->reason.len || provenance->signature == PROOF_INVALID ||
            keep_reason(arena, found->reason, &provenance->reason, err));
}

bool verify_npm_attestations(struct arena *arena, const struct trust *trust, const struct artifact *artifact,
                             struct str document, struct provenance *provenance, struct err *err)
{
    return judge(arena, &(struct tally){ .trust = trust, .artifact = artifact }, tally_npm, document,
                 provenance, err);
}

bool verify_pep740(struct arena *arena, const struct trust *trust, const struct artifact *artifact,
                   struct str document, struct provenance *provenance, struct err *err)
{
    return judge(arena, &(struct tally){ .trust = trust, .artifact = artifact }, tally_pep740, document,
                 provenance, err);
}

/* Each is known by a member that only it has at its root. */
static const struct format {
    const char *name, *member, *ecosystem;
    tally_reader *read;
} formats[] = {
    { "npm", "attestations", "npm", tally_npm },
    { "pep740", "attestation_bundles", "pypi", tally_pep740 },
    { "pep740", "verification_material", "pypi", tally_pep740 },
    { "bundle", "mediaType", NULL, tally_bundle },
};

static const struct format *format_of(struct str root)
{
    for (size_t i = 0; i < COUNT(formats); i++)
        if (scan_get(root, formats[i].member).len)
            return &formats[i];
    return NULL;
}

static bool tally_any(struct tally *tally, struct str root, struct err *err)
{
    const struct format *format = format_of(root);
    if (!format)
        return err_set(err, ERR_INVALID,
                       "not an npm attestations response, a PEP 740 object or a Sigstore bundle");
    tally->format = format->name;
    if (format->ecosystem && tally->demands.ecosystem.len &&
        !str_is(tally->demands.ecosystem, format->ecosystem))
        return err_set(err, ERR_MISMATCH, "it is about another package: one from %s", format->ecosystem);
    return format->read(tally, root, err);
}

bool verify_document(struct arena *arena, const struct trust *trust, const struct artifact *artifact,
                     const struct demands *demands, struct str document, const char **format,
                     struct provenance *provenance, struct err *err)
{
    struct tally tally = { .trust = trust, .artifact = artifact, .demands = *demands, .format = "unknown" };
    if (!judge(arena, &tally, tally_any, document, provenance, err))
        return false;
    *format = tally.format;
    if (provenance->attestation == PROOF_NONE)
        provenance->reason = tally.count
                                 ? STR("nothing in it is provenance signed with a certificate; a registry's "
                                       "publish attestation does not say who built the file")
                                 : STR("it holds no attestation");
    return true;
}

bool verify_read_key(struct arena *arena, struct str pem, struct str *der, struct err *err)
{
    if (!pem_decode(arena, pem, der, err))
        return false;
    AUTO(EVP_PKEY_free) EVP_PKEY *key = key_parse(*der, err);
    ERR_clear_error();
    return key != NULL;
}
