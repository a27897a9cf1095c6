#include "trust/fulcio.h"

#include "trust/sct.h"

DEFINE_AUTO(X509_STORE *, X509_STORE_free);
DEFINE_AUTO(X509_STORE_CTX *, X509_STORE_CTX_free);

/* An X509_V_ code. The rest of the authority's chain has been checked once for all, and times are checked
 * apart, so this costs one signature however many times there are. */
static int check_path(X509 *leaf, X509 *issuer)
{
    AUTO(X509_STORE_free) X509_STORE *store = X509_STORE_new();
    AUTO(X509_STORE_CTX_free) X509_STORE_CTX *context = X509_STORE_CTX_new();
    if (!store || !context || !X509_STORE_add_cert(store, issuer) ||
        !X509_STORE_CTX_init(context, store, leaf, NULL))
        return X509_V_ERR_OUT_OF_MEM;
    X509_STORE_CTX_set_flags(context, X509_V_FLAG_PARTIAL_CHAIN | X509_V_FLAG_NO_CHECK_TIME);
    if (X509_verify_cert(context) == 1)
        return X509_V_OK;
    int code = X509_STORE_CTX_get_error(context);
    return code == X509_V_OK ? X509_V_ERR_UNSPECIFIED : code;
}

/* An authority keeps its name when it changes its key, so a bad signature is only wrong if the leaf names the
 * key too. Otherwise the authority is merely unknown. */
static bool find_issuers(struct inquest *inquest, X509 *leaf, material_list *issuers, struct err *err)
{
    material_list all;
    int fault = X509_V_OK;
    if (!trust_find(inquest->arena, inquest->trust, ANCHOR_CERTIFICATE_AUTHORITY, STR_NONE, &all, err))
        return false;
    for (size_t i = 0; i < all.count; i++) {
        X509 *issuer = all.items[i]->certificate;
        if (X509_check_issued(issuer, leaf) != X509_V_OK)
            continue;
        int code = check_path(leaf, issuer);
        bool names_key = X509_get0_authority_key_id(leaf) && X509_get0_subject_key_id(issuer);
        if (code == X509_V_ERR_OUT_OF_MEM)
            return err_no_memory(err);
        if (code == X509_V_OK && !LIST_PUSH(inquest->arena, issuers, all.items[i], err))
            return false;
        if (code != X509_V_OK && (names_key || code != X509_V_ERR_CERT_SIGNATURE_FAILURE))
            fault = code;
    }
    return issuers->count || fault == X509_V_OK ||
           err_set(err, ERR_MISMATCH, "the certificate does not chain to its authority: %s",
                   X509_verify_cert_error_string(fault));
}

static bool check_leaf(const struct inquest *inquest, X509 *leaf, struct window valid, struct err *err)
{
    uint32_t flags = X509_get_extension_flags(leaf);
    if (flags & EXFLAG_CA || (flags & EXFLAG_XKUSAGE && !certificate_is_for(leaf, XKU_CODE_SIGN)))
        return err_set(err, ERR_MISMATCH, "the certificate is not for signing code");
    for (size_t i = 0; i < inquest->time_count; i++)
        if (!window_has(valid, inquest->times_ms[i]))
            return err_set(err, ERR_MISMATCH, "the certificate was not valid at %s",
                           time_text(inquest->times_ms[i]).text);
    return true;
}

bool fulcio_verify(struct inquest *inquest, X509 *leaf, struct window valid, struct err *err)
{
    material_list issuers = { 0 };
    if (!check_leaf(inquest, leaf, valid, err) || !find_issuers(inquest, leaf, &issuers, err))
        return false;
    if (!issuers.count) {
        inquest_note_unknown(inquest, ANCHOR_CERTIFICATE_AUTHORITY,
                             name_text(X509_get_issuer_name(leaf)).text);
        return true;
    }
    /* Under an unknown log or timestamp authority there may be no time but that of the issue. */
    const struct material *issuer =
        inquest->time_count ? material_valid_at(&issuers, inquest->times_ms, inquest->time_count, err)
                            : material_valid_at(&issuers, &valid.start_ms, 1, err);
    return issuer && sct_verify(inquest, leaf, issuer->certificate, err);
}
