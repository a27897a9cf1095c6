#include "trust/sct.h"

#include <openssl/ct.h>

#define SIGNED_MAX (2 * CERTIFICATE_MAX + KIB)
#define PRECERTIFICATE_ENTRY 1

typedef STACK_OF(SCT) sct_stack;

static void free_der(uint8_t *der)
{
    OPENSSL_free(der);
}

DEFINE_AUTO(sct_stack *, SCT_LIST_free);
DEFINE_AUTO(uint8_t *, free_der);

static void add_big_endian(struct buf *out, uint64_t value, int size)
{
    while (size-- > 0)
        buf_addc(out, (char)(value >> 8 * size & 0xff));
}

static struct str part_of(const SCT *sct, size_t (*get)(const SCT *, unsigned char **))
{
    unsigned char *bytes;
    size_t size = get(sct, &bytes);
    return (struct str){ (const char *)bytes, size };
}

/* What the logs saw: the hash of the issuer's key, and the certificate before their timestamps went in. */
static bool write_precertificate(struct arena *arena, const X509 *leaf, const X509 *issuer, struct str *out,
                                 struct err *err)
{
    AUTO(X509_free) X509 *copy = X509_dup(leaf);
    AUTO(free_der) uint8_t *key = NULL;
    AUTO(free_der) uint8_t *body = NULL;
    if (!copy)
        return err_no_memory(err);
    X509_EXTENSION_free(X509_delete_ext(copy, X509_get_ext_by_NID(copy, NID_ct_precert_scts, -1)));
    int key_size = i2d_X509_PUBKEY(X509_get_X509_PUBKEY(issuer), &key),
        body_size = i2d_re_X509_tbs(copy, &body);
    if (key_size <= 0 || body_size <= 0)
        return err_no_memory(err);
    struct sha256 key_hash = sha256_of((struct str){ (const char *)key, (size_t)key_size });
    struct buf entry = buf_start(arena, SIGNED_MAX);
    buf_add(&entry, sha256_bytes(&key_hash));
    add_big_endian(&entry, (uint64_t)body_size, 3);
    buf_add(&entry, (struct str){ (const char *)body, (size_t)body_size });
    return buf_finish(&entry, out, err);
}

static bool check_one(struct arena *arena, const SCT *sct, const material_list *logs,
                      struct str precertificate, struct err *err)
{
    int64_t ms = (int64_t)MIN(SCT_get_timestamp(sct), INT64_MAX);
    const struct material *log = material_valid_at(logs, &ms, 1, err);
    struct str extensions = part_of(sct, SCT_get0_extensions), message;
    struct buf bytes = buf_start(arena, SIGNED_MAX);
    add_big_endian(&bytes, 0, 2); /* the version, and the type of signature */
    add_big_endian(&bytes, SCT_get_timestamp(sct), 8);
    add_big_endian(&bytes, PRECERTIFICATE_ENTRY, 2);
    buf_add(&bytes, precertificate);
    add_big_endian(&bytes, extensions.len, 2);
    buf_add(&bytes, extensions);
    return log && buf_finish(&bytes, &message, err) &&
           (key_signed(log->key, message, part_of(sct, SCT_get0_signature)) ||
            err_set(err, ERR_MISMATCH, "the CT log's signature in the certificate is wrong"));
}

bool sct_verify(struct inquest *inquest, const X509 *leaf, const X509 *issuer, struct err *err)
{
    AUTO(SCT_LIST_free) sct_stack *list = X509_get_ext_d2i(leaf, NID_ct_precert_scts, NULL, NULL);
    struct str precertificate = STR_NONE, last_id = STR_NONE;
    bool is_promised = false;
    if (sk_SCT_num(list) > SCTS_MAX)
        return err_set(err, ERR_INVALID, "the certificate has over %d signed certificate timestamps",
                       SCTS_MAX);
    if (list && !write_precertificate(inquest->arena, leaf, issuer, &precertificate, err))
        return false;
    for (int i = 0; i < sk_SCT_num(list); i++) {
        const SCT *sct = sk_SCT_value(list, i);
        struct str id = part_of(sct, SCT_get0_log_id); /* empty in any version but the first */
        material_list logs = { 0 };
        if (id.len && !trust_find(inquest->arena, inquest->trust, ANCHOR_CT_LOG, id, &logs, err))
            return false;
        if (logs.count && !check_one(inquest->arena, sct, &logs, precertificate, err))
            return false;
        is_promised = is_promised || logs.count;
        last_id = id.len ? id : last_id;
    }
    if (!last_id.len)
        return err_set(err, ERR_MISMATCH, "the certificate has no signed certificate timestamp");
    if (!is_promised)
        inquest_note_unknown(inquest, ANCHOR_CT_LOG, anchor_id_text(ANCHOR_CT_LOG, last_id).text);
    return true;
}
