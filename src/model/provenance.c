#include "model/provenance.h"

#include "base/emit.h"
#include "base/scan.h"
#include "base/text.h"

#define COMMIT_MAX ((size_t)64)

const char *proof_word(enum proof proof)
{
    static const char *const words[] = {
        [PROOF_NONE] = "none",
        [PROOF_UNKNOWN_ROOT] = "unknown-root",
        [PROOF_INVALID] = "invalid",
        [PROOF_VERIFIED] = "verified",
    };
    return words[proof];
}

static void emit_short(struct buf *json, const char *name, struct str text)
{
    emit_optional(json, name, utf8_head(text, PROVENANCE_TEXT_MAX));
}

void provenance_emit(struct buf *json, const struct provenance *provenance)
{
    const struct builder *builder = &provenance->builder;
    emit_cstr(json, "attestation", proof_word(provenance->attestation));
    emit_cstr(json, "signature", proof_word(provenance->signature));
    emit_short(json, "reason", provenance->reason);
    if (!provenance->has_builder)
        return;
    emit_object(json, "builder");
    emit_short(json, "source", builder->source);
    emit_short(json, "source_id", builder->source_id);
    emit_short(json, "workflow", builder->workflow);
    emit_short(json, "ref", builder->ref);
    emit_short(json, "commit", builder->commit);
    emit_short(json, "identity", builder->identity);
    emit_short(json, "issuer", builder->issuer);
    emit_object_end(json);
}

static void emit_counted(struct buf *json, const char *name, enum proof proof)
{
    emit_cstr(json, name, proof_word(proof == PROOF_UNKNOWN_ROOT ? PROOF_NONE : proof));
}

/* What would need escapes is left out, since an entry has little room. */
static void emit_plain(struct buf *json, const char *name, struct str text)
{
    if (str_is_word(text, "./:-_~@+ "))
        emit_short(json, name, text);
}

void provenance_emit_outcome(struct buf *json, const struct provenance *provenance, bool is_signed)
{
    emit_counted(json, "provenance", provenance->attestation);
    if (is_signed)
        emit_counted(json, "signature", provenance->signature);
    if (provenance->attestation != PROOF_VERIFIED)
        return;
    emit_plain(json, "source", provenance->builder.source);
    emit_plain(json, "workflow", provenance->builder.workflow);
    emit_plain(json, "commit", str_head(provenance->builder.commit, COMMIT_MAX));
}

static bool read_proof(struct str word, enum proof *out, struct err *err)
{
    for (*out = PROOF_NONE; *out <= PROOF_VERIFIED; ++*out)
        if (str_is(word, proof_word(*out)))
            return true;
    return err_set(err, ERR_SYSTEM, "a stored provenance is malformed");
}

bool provenance_read(struct arena *arena, struct str object, struct provenance *out, struct err *err)
{
    struct str attestation, signature, built_by = scan_get(object, "builder");
    struct provenance found = { .has_builder = scan_is_object(built_by) };
    struct builder *builder = &found.builder;
    const struct scan_field fields[] = { { "attestation", &attestation },
                                         { "signature", &signature },
                                         { "reason", &found.reason } };
    const struct scan_field builder_fields[] = {
        { "source", &builder->source },     { "source_id", &builder->source_id },
        { "workflow", &builder->workflow }, { "ref", &builder->ref },
        { "commit", &builder->commit },     { "identity", &builder->identity },
        { "issuer", &builder->issuer },
    };
    if (!scan_texts(arena, object, fields, COUNT(fields), err) ||
        !scan_texts(arena, built_by, builder_fields, COUNT(builder_fields), err) ||
        !read_proof(attestation, &found.attestation, err) || !read_proof(signature, &found.signature, err))
        return false;
    *out = found;
    return true;
}
