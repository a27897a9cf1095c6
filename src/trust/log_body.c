#include "trust/log_body.h"

#include "trust/key.h"

static struct digest read_hex_digest(struct fields *fields, struct str object, const char *path)
{
    struct str value = fields_object(fields, object, path);
    enum digest_kind kind = digest_kind_named(fields_text(fields, value, "algorithm"));
    struct digest digest = { 0 };
    if (kind < DIGEST_SHA256 || !digest_from_hex(kind, fields_text(fields, value, "value"), &digest))
        fields_fail(fields, value, "%s is no SHA-256, SHA-384 or SHA-512 digest", path);
    return digest;
}

static struct str read_pem(struct fields *fields, struct str object, const char *path)
{
    struct str pem = fields_bytes(fields, object, path), der = STR_NONE;
    fields->failed = fields->failed || !pem_decode(fields->arena, pem, &der, fields->err);
    return der;
}

static struct str only_item(struct fields *fields, struct str object, const char *path)
{
    str_list items = fields_items(fields, object, path, 1);
    return items.count ? items.items[0] : STR_NONE;
}

static void read_dsse(struct fields *fields, struct str spec, struct log_body *body)
{
    struct str signature = only_item(fields, spec, "signatures");
    body->hashes_payload = true;
    body->digest = read_hex_digest(fields, spec, "payloadHash");
    body->signature = fields_bytes(fields, signature, "signature");
    body->verifier = read_pem(fields, signature, "verifier");
}

static void read_intoto(struct fields *fields, struct str spec, struct log_body *body)
{
    struct str signature = only_item(fields, spec, "content.envelope.signatures");
    body->hashes_payload = true;
    body->digest = read_hex_digest(fields, spec, "content.payloadHash");
    body->signature = fields_decode(fields, fields_bytes(fields, signature, "sig"), "sig");
    body->verifier = read_pem(fields, signature, "publicKey");
}

static void read_hashedrekord(struct fields *fields, struct str spec, struct log_body *body)
{
    body->digest = read_hex_digest(fields, spec, "data.hash");
    body->signature = fields_bytes(fields, spec, "signature.content");
    body->verifier = read_pem(fields, spec, "signature.publicKey.content");
}

static void read_hashedrekord_v2(struct fields *fields, struct str spec, struct log_body *body)
{
    struct str record = fields_object(fields, spec, "hashedRekordV002");
    struct str verifier = fields_object(fields, record, "signature.verifier");
    bool has_key = fields_optional(fields, verifier, "publicKey").len > 0;
    body->is_rekor_v2 = true;
    body->digest = fields_digest(fields, record, "data");
    body->signature = fields_bytes(fields, record, "signature.content");
    body->verifier =
        fields_bytes(fields, verifier, has_key ? "publicKey.rawBytes" : "x509Certificate.rawBytes");
}

static const struct entry_kind {
    const char *kind, *version;
    void (*read)(struct fields *, struct str spec, struct log_body *);
} kinds[] = {
    { "dsse", "0.0.1", read_dsse },
    { "intoto", "0.0.2", read_intoto },
    { "hashedrekord", "0.0.1", read_hashedrekord },
    { "hashedrekord", "0.0.2", read_hashedrekord_v2 },
};

static const struct entry_kind *find_kind(struct fields *fields, struct str object, const char *version_path)
{
    struct str kind = fields_text(fields, object, "kind"),
               version = fields_text(fields, object, version_path);
    for (size_t i = 0; i < COUNT(kinds); i++)
        if (str_is(kind, kinds[i].kind) && str_is(version, kinds[i].version))
            return &kinds[i];
    fields_fail(fields, STR_NONE, "its kind or version is unknown");
    return NULL;
}

struct log_body log_body_read(struct fields *fields, struct str body, struct str kind_version)
{
    struct log_body logged = { 0 };
    if (fields->failed)
        return logged;
    struct str root = fields_document(fields, body);
    const struct entry_kind *kind = find_kind(fields, root, "apiVersion");
    if (kind != find_kind(fields, kind_version, "version"))
        fields_fail(fields, STR_NONE, "kindVersion disagrees with the body");
    if (kind)
        kind->read(fields, fields_object(fields, root, "spec"), &logged);
    if (fields->failed)
        err_wrap(fields->err, "the log entry");
    return logged;
}
