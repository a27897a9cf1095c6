#include "trust/sigstore.h"

#include "trust/fulcio.h"
#include "trust/rekor.h"
#include "trust/timestamp.h"

/* A bundle, and the file that it is held to. */
struct signing {
    struct inquest *inquest;
    const struct bundle *bundle;
    const struct artifact *artifact;
    struct str envelope; /* the statement as DSSE signs it; empty if the file itself is signed */
};

static bool encode_envelope(struct arena *arena, struct str statement, struct str *out, struct err *err)
{
    struct buf encoded = buf_start(arena, statement.len + KIB);
    buf_addf(&encoded, "DSSEv1 %zu " IN_TOTO_TYPE " %zu ", strlen(IN_TOTO_TYPE), statement.len);
    buf_add(&encoded, statement);
    return buf_finish(&encoded, out, err);
}

static const struct digest *artifact_digest(const struct artifact *artifact, enum digest_kind kind)
{
    for (size_t i = 0; i < COUNT(artifact->digests); i++)
        if (artifact->digests[i].kind == kind)
            return &artifact->digests[i];
    return NULL;
}

static bool check_file_signature(const struct signing *signing, EVP_PKEY *key, struct err *err)
{
    const struct bundle *bundle = signing->bundle;
    const struct digest *stated =
        bundle->message_digest.kind ? &bundle->message_digest : &bundle->entries[0].logged.digest;
    const struct digest *own = artifact_digest(signing->artifact, stated->kind);
    if (!own)
        return err_set(err, ERR_MISMATCH, "it signs the file's %s digest, which is not known",
                       digest_name(stated->kind));
    if (!digest_eq(own, stated))
        return err_set(err, ERR_MISMATCH, "it is about other bytes: it does not sign this file's digest");
    if (EVP_PKEY_get_base_id(key) == EVP_PKEY_ED25519)
        return err_set(err, ERR_INVALID, "an Ed25519 signature of a file cannot be checked from its digest");
    return key_signed_digest(key, own, bundle->signature) ||
           err_set(err, ERR_MISMATCH, "the signature is wrong");
}

static bool check_signature(const struct signing *signing, EVP_PKEY *key, struct err *err)
{
    if (!signing->envelope.len)
        return check_file_signature(signing, key, err);
    return key_signed(key, signing->envelope, signing->bundle->signature) ||
           err_set(err, ERR_MISMATCH, "the signature is wrong");
}

static bool is_content_logged(const struct signing *signing, const struct log_body *logged)
{
    if (!signing->envelope.len) {
        const struct digest *own = artifact_digest(signing->artifact, logged->digest.kind);
        return !logged->hashes_payload && own && digest_eq(own, &logged->digest);
    }
    struct digest digest = digest_of(logged->digest.kind,
                                     logged->hashes_payload ? signing->bundle->statement : signing->envelope);
    return digest_eq(&digest, &logged->digest);
}

static bool check_logged(const struct signing *signing, const struct log_body *logged, struct str verifier,
                         struct err *err)
{
    const char *other = !is_content_logged(signing, logged)                      ? "other content"
                        : !str_eq(logged->signature, signing->bundle->signature) ? "another signature"
                        : !str_eq(logged->verifier, verifier)                    ? "another signer"
                                                                                 : NULL;
    return !other || err_set(err, ERR_MISMATCH, "the log entry records %s", other);
}

/* Entries without a promise go last, since they are dated by all else. */
static bool check_entries(struct inquest *inquest, const struct bundle *bundle, bool promised,
                          struct err *err)
{
    for (size_t i = 0; i < bundle->entry_count; i++)
        if ((bundle->entries[i].promise.len > 0) == promised &&
            !rekor_verify(inquest, &bundle->entries[i], err))
            return false;
    return true;
}

static bool has_time(const struct bundle *bundle)
{
    for (size_t i = 0; i < bundle->entry_count; i++)
        if (bundle->entries[i].promise.len)
            return true;
    return bundle->timestamps.count > 0;
}

/* That the key signed, that the logs record just that, and when it was. `verifier` is the key or its
 * certificate. */
static bool check_signing(const struct signing *signing, EVP_PKEY *key, struct str verifier, struct err *err)
{
    const struct bundle *bundle = signing->bundle;
    if (!check_signature(signing, key, err))
        return false;
    for (size_t i = 0; i < bundle->entry_count; i++)
        if (!check_logged(signing, &bundle->entries[i].logged, verifier, err))
            return false;
    if (!has_time(bundle))
        return err_set(err, ERR_MISMATCH, "nothing proves when it was signed: it has no timestamp");
    for (size_t i = 0; i < bundle->timestamps.count; i++)
        if (!timestamp_verify(signing->inquest, bundle->timestamps.items[i], bundle->signature, err))
            return false;
    return check_entries(signing->inquest, bundle, true, err) &&
           check_entries(signing->inquest, bundle, false, err);
}

static bool check_with_certificate(const struct signing *signing, struct identity *identity, struct err *err)
{
    struct str der = signing->bundle->certificate;
    struct window valid;
    AUTO(X509_free) X509 *leaf = certificate_parse(der, &valid, err);
    return leaf && check_signing(signing, X509_get0_pubkey(leaf), der, err) &&
           fulcio_verify(signing->inquest, leaf, valid, err) &&
           identity_read(signing->inquest->arena, leaf, identity, err);
}

static bool check_with_key(const struct signing *signing, struct str der, struct err *err)
{
    AUTO(EVP_PKEY_free) EVP_PKEY *key = key_parse(der, err);
    return key && check_signing(signing, key, der, err);
}

static bool check_with_npm_key(const struct signing *signing, struct err *err)
{
    struct inquest *inquest = signing->inquest;
    const struct bundle *bundle = signing->bundle;
    material_list keys;
    if (!bundle->key_hint.len)
        return err_set(err, ERR_INVALID, "it is signed with a plain key that it does not name");
    if (!inquest_find(inquest, ANCHOR_NPM_ATTESTATIONS, bundle->key_hint, &keys, err))
        return false;
    if (!keys.count) /* the log's copy of the key vouches for nothing, but can still show damage */
        return check_with_key(signing, bundle->entries[0].logged.verifier, err);
    const struct material *first = keys.items[0];
    return check_signing(signing, first->key, first->anchor->der.items[0], err) &&
           material_valid_at(&keys, inquest->times_ms, inquest->time_count, err);
}

bool sigstore_verify(struct inquest *inquest, const struct bundle *bundle, const struct artifact *artifact,
                     struct str key, struct identity *identity, struct err *err)
{
    struct signing signing = { .inquest = inquest, .bundle = bundle, .artifact = artifact };
    if (bundle->statement.len && !encode_envelope(inquest->arena, bundle->statement, &signing.envelope, err))
        return false;
    if (key.len && bundle->certificate.len)
        return err_set(err, ERR_MISMATCH, "it is signed with a certificate, not with the given key");
    return key.len                   ? check_with_key(&signing, key, err)
           : bundle->certificate.len ? check_with_certificate(&signing, identity, err)
                                     : check_with_npm_key(&signing, err);
}
