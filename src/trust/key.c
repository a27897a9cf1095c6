#include "trust/key.h"

#include "base/encoding.h"

#include <openssl/rsa.h>
#include <openssl/x509.h>

#define RSA_BITS_MIN 2048
#define RSA_BITS_MAX 8192

DEFINE_AUTO(EVP_PKEY_CTX *, EVP_PKEY_CTX_free);
DEFINE_AUTO(EVP_MD_CTX *, EVP_MD_CTX_free);

/* The hash that goes with the key's curve; none for any other key. */
static enum digest_kind curve_hash(const EVP_PKEY *key)
{
    char name[32];
    if (EVP_PKEY_get_base_id(key) != EVP_PKEY_EC || !EVP_PKEY_get_group_name(key, name, sizeof name, NULL))
        return DIGEST_NONE;
    return strcmp(name, SN_X9_62_prime256v1) == 0 ? DIGEST_SHA256
           : strcmp(name, SN_secp384r1) == 0      ? DIGEST_SHA384
           : strcmp(name, SN_secp521r1) == 0      ? DIGEST_SHA512
                                                  : DIGEST_NONE;
}

bool key_is_p256(const EVP_PKEY *key)
{
    return curve_hash(key) == DIGEST_SHA256;
}

static bool is_rsa(const EVP_PKEY *key)
{
    return EVP_PKEY_get_base_id(key) == EVP_PKEY_RSA;
}

static bool is_ed25519(const EVP_PKEY *key)
{
    return EVP_PKEY_get_base_id(key) == EVP_PKEY_ED25519;
}

bool key_check(const EVP_PKEY *key, struct err *err)
{
    if (!key)
        return err_set(err, ERR_INVALID, "the public key is malformed");
    int bits = EVP_PKEY_get_bits(key);
    return curve_hash(key) || is_ed25519(key) ||
           (is_rsa(key) && bits >= RSA_BITS_MIN && bits <= RSA_BITS_MAX) ||
           err_set(err, ERR_INVALID,
                   "the key is none of P-256, P-384, P-521, Ed25519 and RSA of %d to %d bits", RSA_BITS_MIN,
                   RSA_BITS_MAX);
}

EVP_PKEY *key_parse(struct str der, struct err *err)
{
    const uint8_t *start = (const uint8_t *)der.ptr, *at = start;
    AUTO(EVP_PKEY_free) EVP_PKEY *key = d2i_PUBKEY(NULL, &at, (long)der.len);
    if (!key) {
        at = start;
        key = d2i_PublicKey(EVP_PKEY_RSA, NULL, &at, (long)der.len);
    }
    return key_check((size_t)(at - start) == der.len ? key : NULL, err) ? TAKE(key) : NULL;
}

/* `padding` is 0 for ECDSA. */
static bool verify_digest(EVP_PKEY *key, const struct digest *digest, int padding, struct str signature)
{
    AUTO(EVP_PKEY_CTX_free) EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(key, NULL);
    return context && EVP_PKEY_verify_init(context) == 1 &&
           (!padding ||
            (EVP_PKEY_CTX_set_rsa_padding(context, padding) == 1 &&
             EVP_PKEY_CTX_set_signature_md(context, EVP_get_digestbyname(digest_name(digest->kind))) == 1)) &&
           EVP_PKEY_verify(context, (const uint8_t *)signature.ptr, signature.len, digest->bytes,
                           digest_size(digest->kind)) == 1;
}

bool key_signed_digest(EVP_PKEY *key, const struct digest *digest, struct str signature)
{
    if (is_rsa(key))
        return verify_digest(key, digest, RSA_PKCS1_PADDING, signature) ||
               verify_digest(key, digest, RSA_PKCS1_PSS_PADDING, signature);
    return !is_ed25519(key) && verify_digest(key, digest, 0, signature);
}

static bool signed_with_hash(EVP_PKEY *key, enum digest_kind kind, struct str message, struct str signature)
{
    struct digest digest = digest_of(kind, message);
    return key_signed_digest(key, &digest, signature);
}

bool key_signed(EVP_PKEY *key, struct str message, struct str signature)
{
    if (is_ed25519(key)) {
        AUTO(EVP_MD_CTX_free) EVP_MD_CTX *context = EVP_MD_CTX_new();
        return context && EVP_DigestVerifyInit(context, NULL, NULL, NULL, key) == 1 &&
               EVP_DigestVerify(context, (const uint8_t *)signature.ptr, signature.len,
                                (const uint8_t *)message.ptr, message.len) == 1;
    }
    /* Older signers use SHA-256 on every curve. */
    enum digest_kind own = curve_hash(key);
    return (own > DIGEST_SHA256 && signed_with_hash(key, own, message, signature)) ||
           signed_with_hash(key, DIGEST_SHA256, message, signature);
}

bool pem_decode(struct arena *arena, struct str text, struct str *der, struct err *err)
{
    struct buf body = buf_start(arena, text.len);
    struct str line = STR_NONE, base64;
    bool begun = false;
    while (str_next(&text, '\n', &line) && !str_starts(str_trim(line), "-----END ")) {
        if (begun)
            buf_add(&body, str_trim(line));
        begun = begun || str_starts(str_trim(line), "-----BEGIN ");
    }
    size_t size;
    char *bytes = buf_finish(&body, &base64, err) ? ARENA_NEW(arena, char, base64.len + 1, err) : NULL;
    if (!bytes)
        return false;
    if (!base64.len || !str_contains(line, "-----END ") || !base64_decode(base64, bytes, base64.len, &size))
        return err_set(err, ERR_INVALID, "not a key or certificate in PEM");
    *der = (struct str){ bytes, size };
    return true;
}
