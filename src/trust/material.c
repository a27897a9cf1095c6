#include "trust/material.h"

#include <stdlib.h>

static bool load_key(struct material *material, struct err *err)
{
    material->key = key_parse(material->anchor->der.items[0], err);
    return material->key && (!anchor_is_npm_key(material->anchor->kind) || key_is_p256(material->key) ||
                             err_set(err, ERR_INVALID, "the key is not ECDSA on P-256"));
}

static bool has_issued(X509 *issuer, X509 *certificate)
{
    return X509_check_ca(issuer) && X509_check_issued(issuer, certificate) == X509_V_OK &&
           X509_verify(certificate, X509_get0_pubkey(issuer)) == 1;
}

/* From the root down, so that the first certificate is the one that stays. */
static bool load_chain(struct material *material, struct err *err)
{
    const str_list *chain = &material->anchor->der;
    for (size_t i = chain->count; i-- > 0;) {
        struct window valid;
        AUTO(X509_free) X509 *issuer = material->certificate;
        if (!(material->certificate = certificate_parse(chain->items[i], &valid, err)))
            return false;
        if (issuer && !has_issued(issuer, material->certificate))
            return err_set(err, ERR_INVALID, "certificate %zu of the chain was not issued by the next",
                           i + 1);
        material->valid = window_overlap(material->valid, valid);
    }
    return true;
}

struct material *material_new(const struct trust_anchor *anchor, struct err *err)
{
    AUTO(material_free) struct material *material = malloc(sizeof *material);
    if (!material) {
        err_no_memory(err);
        return NULL;
    }
    *material = (struct material){ .anchor = anchor, .valid = anchor->valid };
    if (anchor_is_authority(anchor->kind) ? load_chain(material, err) : load_key(material, err))
        return TAKE(material);
    err_wrap(err, "%s %s", anchor_kind_noun(anchor->kind), anchor_id_text(anchor->kind, anchor->id).text);
    return NULL;
}

void material_free(struct material *material)
{
    if (!material)
        return;
    EVP_PKEY_free(material->key);
    X509_free(material->certificate);
    free(material);
}
