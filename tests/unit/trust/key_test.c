#include "support/unit.h"
#include "trust/key.h"

#include <openssl/rsa.h>
#include <openssl/x509.h>

static struct str public_der(const EVP_PKEY *key)
{
    uint8_t *bytes = ARENA_NEW(test_arena, uint8_t, 2 * KIB, &test_err), *at = bytes;
    int size = i2d_PUBKEY(key, &at);
    assert_true(size > 0);
    return (struct str){ (const char *)bytes, (size_t)size };
}

static struct str sign(EVP_PKEY *key, const char *hash, int padding, struct str message)
{
    size_t size = KIB;
    uint8_t *bytes = ARENA_NEW(test_arena, uint8_t, size, &test_err);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    EVP_PKEY_CTX *options;
    assert_int_equal(EVP_DigestSignInit_ex(context, &options, hash, NULL, NULL, key, NULL), 1);
    assert_true(!padding || EVP_PKEY_CTX_set_rsa_padding(options, padding) == 1);
    assert_int_equal(EVP_DigestSign(context, bytes, &size, (const uint8_t *)message.ptr, message.len), 1);
    EVP_MD_CTX_free(context);
    return (struct str){ (const char *)bytes, size };
}

static void assert_verifies(EVP_PKEY *private_key, const char *hash, int padding, bool expected)
{
    AUTO(EVP_PKEY_free) EVP_PKEY *key = key_parse(public_der(private_key), &test_err);
    struct str signature = sign(private_key, hash, padding, STR("message"));
    assert_ok(key);
    assert_int_equal(key_signed(key, STR("message"), signature), expected);
    assert_false(key_signed(key, STR("massage"), signature));
    assert_false(key_signed(key, STR("message"), str_head(signature, signature.len - 1)));
    assert_false(key_signed(key, STR("message"), STR("")));
}

TEST(each_curve_takes_its_own_hash_and_sha256)
{
    static const struct {
        const char *curve, *hash;
        bool verifies;
    } cases[] = { { "P-256", "sha256", true },
                  { "P-384", "sha384", true },
                  { "P-384", "sha256", true },
                  { "P-521", "sha512", true },
                  { "P-256", "sha1", false } };
    for (size_t i = 0; i < COUNT(cases); i++) {
        AUTO(EVP_PKEY_free) EVP_PKEY *key = EVP_PKEY_Q_keygen(NULL, NULL, "EC", cases[i].curve);
        assert_verifies(key, cases[i].hash, 0, cases[i].verifies);
    }
}

TEST(ed25519_and_rsa_verify)
{
    AUTO(EVP_PKEY_free) EVP_PKEY *edwards = EVP_PKEY_Q_keygen(NULL, NULL, "ED25519");
    AUTO(EVP_PKEY_free) EVP_PKEY *rsa = EVP_RSA_gen(2048);
    assert_verifies(edwards, NULL, 0, true);
    assert_verifies(rsa, "sha256", RSA_PKCS1_PADDING, true);
    assert_verifies(rsa, "sha256", RSA_PKCS1_PSS_PADDING, true);
    assert_verifies(rsa, "sha1", RSA_PKCS1_PADDING, false);
}

TEST(weak_and_malformed_keys_are_refused)
{
    AUTO(EVP_PKEY_free) EVP_PKEY *small_curve = EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-224");
    AUTO(EVP_PKEY_free) EVP_PKEY *small_rsa = EVP_RSA_gen(1024);
    assert_fails(key_parse(public_der(small_curve), &test_err), ERR_INVALID, "none of P-256");
    assert_fails(key_parse(public_der(small_rsa), &test_err), ERR_INVALID, "none of P-256");
    struct str with_more = public_der(small_curve);
    with_more.len++;
    assert_fails(key_parse(with_more, &test_err), ERR_INVALID, "malformed");
    assert_fails(key_parse(STR(""), &test_err), ERR_INVALID, "malformed");
}

TEST(pem_is_read_with_any_line_ends_and_text_around_it)
{
    struct str der;
    assert_ok(pem_decode(test_arena, STR("ours\n-----BEGIN X-----\r\nYWJj\r\n ZA==\r\n-----END X-----"), &der,
                         &test_err));
    assert_str(der, "abcd");
    assert_fails(pem_decode(test_arena, STR("-----BEGIN X-----\nYWJj\n"), &der, &test_err), ERR_INVALID,
                 "PEM");
    assert_fails(pem_decode(test_arena, STR("YWJj\n-----END X-----"), &der, &test_err), ERR_INVALID, "PEM");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(each_curve_takes_its_own_hash_and_sha256),
        UNIT_TEST(ed25519_and_rsa_verify),
        UNIT_TEST(weak_and_malformed_keys_are_refused),
        UNIT_TEST(pem_is_read_with_any_line_ends_and_text_around_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
