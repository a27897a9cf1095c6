#include "trust/bundle.h"

#define MEDIA_TYPE "application/vnd.dev.sigstore.bundle"
#define CHAIN_MAX 10
#define PROOF_HASHES_MAX 64
#define SECONDS_MAX 253402300799 /* the end of the year 9999 */

/* The first may rest on a log's promise alone. */
static const char *const media_types[] = { MEDIA_TYPE "+json;version=0.1", MEDIA_TYPE "+json;version=0.2",
                                           MEDIA_TYPE "+json;version=0.3", MEDIA_TYPE ".v0.3+json" };

static struct inclusion read_inclusion(struct fields *fields, struct str object)
{
    struct inclusion proof = { .checkpoint = fields_text(fields, object, "checkpoint.envelope") };
    proof.index = fields_number(fields, object, "logIndex");
    proof.size = fields_number(fields, object, "treeSize");
    proof.root = fields_decode(fields, fields_optional_text(fields, object, "rootHash"), "rootHash");
    str_list items = fields_items(fields, object, "hashes", PROOF_HASHES_MAX);
    struct sha256 *hashes = fields_array(fields, items.count, sizeof *hashes);
    for (size_t i = 0; hashes && i < items.count; i++) {
        struct str hash = fields_bytes(fields, items.items[i], "");
        if (hash.len == SHA256_SIZE)
            memcpy(hashes[i].bytes, hash.ptr, SHA256_SIZE);
        else
            fields_fail(fields, items.items[i], "a hash of the inclusion proof is not %d bytes long",
                        SHA256_SIZE);
    }
    proof.siblings = (struct merkle_proof){ hashes, items.count };
    return proof;
}

static struct tlog_entry read_entry(struct fields *fields, struct str object, bool needs_proof)
{
    struct tlog_entry entry = { .log_id = fields_bytes(fields, object, "logId.keyId") };
    entry.index = fields_number(fields, object, "logIndex");
    entry.integrated_seconds = fields_number(fields, object, "integratedTime");
    if (entry.integrated_seconds > SECONDS_MAX)
        fields_fail(fields, object, "integratedTime is no time");
    entry.body = fields_bytes(fields, object, "canonicalizedBody");
    entry.logged = log_body_read(fields, entry.body, fields_object(fields, object, "kindVersion"));
    if (fields_optional(fields, object, "inclusionPromise").len)
        entry.promise = fields_bytes(fields, object, "inclusionPromise.signedEntryTimestamp");
    struct str proof = fields_optional(fields, object, "inclusionProof");
    entry.has_proof = proof.len > 0;
    if (entry.has_proof)
        entry.proof = read_inclusion(fields, proof);
    else if (needs_proof || !entry.promise.len)
        fields_fail(fields, object, "the log entry has no inclusion proof");
    return entry;
}

static void read_entries(struct fields *fields, struct str material, const char *path, bool needs_proof,
                         struct bundle *bundle)
{
    str_list items = fields_items(fields, material, path, BUNDLE_ENTRIES_MAX);
    if (!items.count)
        fields_fail(fields, material, "it has no entry of a transparency log");
    bundle->entries = fields_array(fields, items.count, sizeof *bundle->entries);
    for (size_t i = 0; bundle->entries && i < items.count; i++)
        bundle->entries[bundle->entry_count++] = read_entry(fields, items.items[i], needs_proof);
}

/* Of a chain only the leaf counts, since authorities come from the trust root. */
static void read_signer(struct fields *fields, struct str material, struct bundle *bundle)
{
    struct str single = fields_optional(fields, material, "certificate"),
               chain = fields_optional(fields, material, "x509CertificateChain"),
               key = fields_optional(fields, material, "publicKey");
    str_list certificates = fields_items(fields, chain, "certificates", CHAIN_MAX);
    if ((single.len > 0) + (chain.len > 0) + (key.len > 0) != 1)
        fields_fail(fields, material, "it needs exactly one of a certificate, a chain and a public key");
    else if (key.len)
        bundle->key_hint = fields_optional_text(fields, key, "hint");
    else if (single.len || certificates.count)
        bundle->certificate = fields_bytes(fields, single.len ? single : certificates.items[0], "rawBytes");
    else
        fields_fail(fields, chain, "the certificate chain is empty");
}

static void read_envelope(struct fields *fields, struct str envelope, struct bundle *bundle)
{
    if (!str_is(fields_text(fields, envelope, "payloadType"), IN_TOTO_TYPE))
        fields_fail(fields, envelope, "payloadType is not " IN_TOTO_TYPE);
    bundle->statement = fields_bytes(fields, envelope, "payload");
    str_list signatures = fields_items(fields, envelope, "signatures", 1);
    struct str signature = signatures.count ? signatures.items[0] : STR_NONE;
    bundle->signature = fields_bytes(fields, signature, "sig");
    struct str key_id = fields_optional_text(fields, signature, "keyid");
    if (key_id.len && bundle->key_hint.len && !str_eq(key_id, bundle->key_hint))
        fields_fail(fields, signature, "the envelope and the bundle name different keys");
}

static void read_content(struct fields *fields, struct str object, struct bundle *bundle)
{
    struct str envelope = fields_optional(fields, object, "dsseEnvelope"),
               message = fields_optional(fields, object, "messageSignature");
    if (!envelope.len == !message.len)
        fields_fail(fields, object, "it needs exactly one of dsseEnvelope and messageSignature");
    else if (envelope.len)
        read_envelope(fields, envelope, bundle);
    else
        bundle->signature = fields_bytes(fields, message, "signature");
    if (fields_optional(fields, message, "messageDigest").len)
        bundle->message_digest = fields_digest(fields, message, "messageDigest");
}

struct bundle bundle_read(struct fields *fields, struct str object)
{
    struct bundle bundle = { 0 };
    struct str media_type = fields_text(fields, object, "mediaType");
    if (!str_is_any(media_type, media_types, COUNT(media_types)))
        fields_fail(fields, object, "mediaType is not that of a Sigstore bundle of version 0.1 to 0.3");
    struct str material = fields_object(fields, object, "verificationMaterial");
    read_signer(fields, material, &bundle);
    read_content(fields, object, &bundle);
    read_entries(fields, material, "tlogEntries", !str_is(media_type, media_types[0]), &bundle);
    bundle.timestamps =
        fields_items(fields, material, "timestampVerificationData.rfc3161Timestamps", BUNDLE_TIMESTAMPS_MAX);
    for (size_t i = 0; i < bundle.timestamps.count; i++)
        bundle.timestamps.items[i] = fields_bytes(fields, bundle.timestamps.items[i], "signedTimestamp");
    return bundle;
}

struct bundle bundle_read_pep740(struct fields *fields, struct str attestation)
{
    struct bundle bundle = { 0 };
    if (!str_is(fields_optional(fields, attestation, "version"), "1"))
        fields_fail(fields, attestation, "the attestation's version is not 1");
    struct str material = fields_object(fields, attestation, "verification_material");
    bundle.certificate = fields_bytes(fields, material, "certificate");
    bundle.statement = fields_bytes(fields, attestation, "envelope.statement");
    bundle.signature = fields_bytes(fields, attestation, "envelope.signature");
    read_entries(fields, material, "transparency_entries", true, &bundle);
    return bundle;
}
