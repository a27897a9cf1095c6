#include "trust/timestamp.h"

#include <openssl/ts.h>

typedef STACK_OF(X509) x509_stack;

static void free_stack(x509_stack *stack)
{
    sk_X509_free(stack);
}

DEFINE_AUTO(TS_RESP *, TS_RESP_free);
DEFINE_AUTO(x509_stack *, free_stack);

/* Null unless the request was granted: only then does a response parse with a token. */
static TS_RESP *parse(struct str der)
{
    const uint8_t *at = (const uint8_t *)der.ptr;
    AUTO(TS_RESP_free)
    TS_RESP *response = der.len > TIMESTAMP_MAX ? NULL : d2i_TS_RESP(NULL, &at, (long)der.len);
    bool is_whole = response && (const char *)at == der.ptr + der.len && TS_RESP_get_tst_info(response) &&
                    sk_PKCS7_SIGNER_INFO_num(PKCS7_get_signer_info(TS_RESP_get_token(response))) == 1;
    return is_whole ? TAKE(response) : NULL;
}

static bool is_imprint_of(TS_MSG_IMPRINT *imprint, struct str signature)
{
    int algorithm = OBJ_obj2nid(TS_MSG_IMPRINT_get_algo(imprint)->algorithm);
    enum digest_kind kind = digest_kind_named(str_from(OBJ_nid2ln(algorithm)));
    if (kind < DIGEST_SHA256)
        return false;
    struct digest digest = digest_of(kind, signature);
    return str_eq(asn1_bytes(TS_MSG_IMPRINT_get_msg(imprint)),
                  (struct str){ (const char *)digest.bytes, digest_size(kind) });
}

static bool names_signer(const PKCS7_ISSUER_AND_SERIAL *name, const X509 *certificate)
{
    return X509_NAME_cmp(name->issuer, X509_get_issuer_name(certificate)) == 0 &&
           ASN1_INTEGER_cmp(name->serial, X509_get0_serialNumber(certificate)) == 0;
}

static bool is_signed_by(PKCS7 *token, X509 *certificate)
{
    AUTO(free_stack) x509_stack *signers = sk_X509_new_null();
    return certificate_is_for(certificate, XKU_TIMESTAMP) && signers && sk_X509_push(signers, certificate) &&
           PKCS7_verify(token, signers, NULL, NULL, NULL, PKCS7_NOINTERN | PKCS7_NOVERIFY) == 1;
}

static bool find_signers(struct inquest *inquest, PKCS7 *token, material_list *signers, struct err *err)
{
    const PKCS7_ISSUER_AND_SERIAL *name =
        sk_PKCS7_SIGNER_INFO_value(PKCS7_get_signer_info(token), 0)->issuer_and_serial;
    material_list all;
    bool is_known = false;
    if (!trust_find(inquest->arena, inquest->trust, ANCHOR_TIMESTAMP_AUTHORITY, STR_NONE, &all, err))
        return false;
    for (size_t i = 0; i < all.count; i++) {
        if (!names_signer(name, all.items[i]->certificate))
            continue;
        is_known = true;
        if (is_signed_by(token, all.items[i]->certificate) &&
            !LIST_PUSH(inquest->arena, signers, all.items[i], err))
            return false;
    }
    if (!is_known)
        inquest_note_unknown(inquest, ANCHOR_TIMESTAMP_AUTHORITY, name_text(name->issuer).text);
    return !is_known || signers->count || err_set(err, ERR_MISMATCH, "the timestamp's signature is wrong");
}

bool timestamp_verify(struct inquest *inquest, struct str response, struct str signature, struct err *err)
{
    AUTO(TS_RESP_free) TS_RESP *parsed = parse(response);
    TS_TST_INFO *info = parsed ? TS_RESP_get_tst_info(parsed) : NULL;
    material_list signers = { 0 };
    int64_t ms;
    if (!info || TS_TST_INFO_get_version(info) != 1 || !asn1_time_ms(TS_TST_INFO_get_time(info), &ms))
        return err_set(err, ERR_INVALID, "the timestamp is malformed");
    if (!is_imprint_of(TS_TST_INFO_get_msg_imprint(info), signature))
        return err_set(err, ERR_MISMATCH, "the timestamp is for another signature");
    if (!find_signers(inquest, TS_RESP_get_token(parsed), &signers, err))
        return false;
    if (!signers.count)
        return true;
    inquest_add_time(inquest, ms);
    return material_valid_at(&signers, &ms, 1, err) != NULL;
}
