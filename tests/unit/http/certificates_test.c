#include "base/fs.h"
#include "http/ca.h"
#include "http/ca_issue.h"
#include "http/keypair.h"
#include "support/unit.h"

#include <openssl/x509v3.h>

DEFINE_AUTO(X509_STORE *, X509_STORE_free);
DEFINE_AUTO(X509_STORE_CTX *, X509_STORE_CTX_free);

static int64_t skew_ms;

static int64_t skewed_now_ms(void *context)
{
    (void)context;
    return clock_now(&system_clock) + skew_ms;
}

static const struct clock skewed_clock = { .now_ms = skewed_now_ms };

static struct str root_pem(const char *words)
{
    str_list hosts = { 0 };
    for (struct str rest = str_from(words), host; str_next(&rest, ' ', &host);)
        assert_ok(LIST_PUSH(test_arena, &hosts, host, &test_err));
    struct str pem;
    assert_ok(ca_certificate(test_arena, test_path("data"), &hosts, &pem, &test_err));
    return pem;
}

static X509 *leaf_of(struct ca *ca, const char *host)
{
    AUTO(SSL_CTX_free) SSL_CTX *context = tls_context_new(&test_err);
    AUTO(SSL_free) SSL *session = SSL_new(context);
    assert_ok(ca_dress(ca, session, str_from(host), &test_err));
    return X509_dup(SSL_get_certificate(session));
}

/* How a client that trusts the root for `hosts` judges what the same key signs for `host`. */
static int verdict(const char *hosts, const char *host)
{
    struct str pem = root_pem(hosts);
    AUTO(BIO_free) BIO *text = BIO_new_mem_buf(pem.ptr, (int)pem.len);
    AUTO(X509_free) X509 *root = PEM_read_bio_X509(text, NULL, NULL, NULL);
    AUTO(ca_free) struct ca *ca = ca_new(test_path("data"), &system_clock, &test_err);
    AUTO(X509_free) X509 *leaf = leaf_of(ca, host);
    AUTO(X509_STORE_free) X509_STORE *store = X509_STORE_new();
    AUTO(X509_STORE_CTX_free) X509_STORE_CTX *check = X509_STORE_CTX_new();
    assert_int_equal(X509_get_pathlen(root), 0);
    assert_true(X509_STORE_add_cert(store, root) && X509_STORE_set_flags(store, X509_V_FLAG_X509_STRICT) &&
                X509_STORE_set_purpose(store, X509_PURPOSE_SSL_SERVER) &&
                X509_STORE_CTX_init(check, store, leaf, NULL));
    X509_verify_cert(check);
    return X509_STORE_CTX_get_error(check);
}

TEST(the_ca_can_vouch_for_its_hosts_and_no_others)
{
    enum {
        OK = X509_V_OK,
        OUTSIDE = X509_V_ERR_PERMITTED_VIOLATION,
        EXCLUDED = X509_V_ERR_EXCLUDED_VIOLATION
    };
    static const struct {
        const char *hosts, *host;
        int expected;
    } cases[] = {
        { "registry.example", "registry.example", OK },
        { "registry.example", "other.example", OUTSIDE },
        { "registry.example", "myregistry.example", OUTSIDE },
        { "registry.example", "login.registry.example", EXCLUDED },
        { "registry.example", "127.0.0.1", EXCLUDED },
        { "registry.example", "[::1]", EXCLUDED },
        { "registry.example files.registry.example", "files.registry.example", OK },
        { "127.0.0.1", "127.0.0.1", OK },
        { "127.0.0.1", "127.0.0.2", OUTSIDE },
        { "127.0.0.1", "[::1]", OUTSIDE },
        { "127.0.0.1", "registry.example", OUTSIDE },
        { "127.0.0.1", "login.localhost", EXCLUDED },
        { "[::1] my_registry", "[::1]", OK },
        { "[::1] my_registry", "my_registry", OK },
        { "", "registry.example", EXCLUDED },
        { "", "127.0.0.1", EXCLUDED },
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        if (verdict(cases[i].hosts, cases[i].host) != cases[i].expected)
            fail_msg("%s under \"%s\"", cases[i].host, cases[i].hosts);
}

TEST(the_same_hosts_give_the_same_text_while_the_key_stays)
{
    struct str first = root_pem("a.example b.example");
    assert_false(str_eq(root_pem("a.example"), first));
    assert_true(str_eq(root_pem("b.example a.example b.example"), first));
    assert_ok(fs_remove_tree(test_path("data/ca.key"), &test_err));
    assert_int_equal(verdict("a.example b.example", "a.example"), X509_V_OK);
}

TEST(a_leaf_is_kept_for_a_day)
{
    root_pem("a.example");
    AUTO(ca_free) struct ca *ca = ca_new(test_path("data"), &skewed_clock, &test_err);
    AUTO(X509_free) X509 *first = leaf_of(ca, "a.example");
    skew_ms = 23 * HOUR_MS;
    AUTO(X509_free) X509 *same = leaf_of(ca, "a.example");
    skew_ms = 25 * HOUR_MS;
    AUTO(X509_free) X509 *renewed = leaf_of(ca, "a.example");
    assert_int_equal(X509_cmp(first, same), 0);
    assert_true(ASN1_TIME_compare(X509_get0_notAfter(first), X509_get0_notAfter(renewed)) < 0);
}

/* Writes what is given, in this order, as a Windows editor would. */
static const char *save(const char *name, X509 *certificate, EVP_PKEY *key, const char *passphrase,
                        const char *tail)
{
    AUTO(BIO_free) BIO *pem = BIO_new(BIO_s_mem());
    assert_true(!certificate || PEM_write_bio_X509(pem, certificate));
    assert_true(!key || PEM_write_bio_PrivateKey(pem, key, passphrase ? EVP_aes_128_cbc() : NULL, NULL, 0,
                                                 NULL, (void *)passphrase));
    struct buf text = buf_start(test_arena, MIB);
    buf_adds(&text, "\xef\xbb\xbf");
    for (char c; BIO_read(pem, &c, 1) == 1;)
        buf_add(&text, c == '\n' ? STR("\r\n") : (struct str){ &c, 1 });
    buf_adds(&text, tail);
    assert_ok(fs_replace(test_path(name), buf_text(&text), 0600, &test_err));
    return test_path(name);
}

TEST(the_operators_files_are_read_as_saved_and_their_faults_named)
{
    AUTO(EVP_PKEY_free) EVP_PKEY *key = EVP_EC_gen("P-256");
    AUTO(EVP_PKEY_free) EVP_PKEY *other = EVP_EC_gen("P-256");
    AUTO(X509_free)
    X509 *leaf = ca_issue_leaf(other, key, STR("gate.example"), clock_now(&system_clock), &test_err);
    const char *both = save("both", leaf, key, NULL, "");
    AUTO(keypair_free) struct keypair *keypair = keypair_open(both, both, &test_err);
    assert_ok(keypair);
    struct buf host = BUF_ON_STACK(64);
    keypair_add_host(keypair, "127.0.0.1", &host);
    assert_string_equal(host.ptr, "gate.example");

    const char *cut = save("cut", leaf, NULL, NULL, "-----BEGIN CERTIFICATE-----\nMIIB\n");
    assert_fails(keypair_open(cut, both, &test_err), ERR_INVALID, "certificate 2 of");
    assert_fails(keypair_open(both, cut, &test_err), ERR_INVALID, "holds no private key");
    assert_fails(keypair_open(both, save("other", NULL, other, NULL, ""), &test_err), ERR_INVALID,
                 "is not the key");
    assert_fails(keypair_open(both, save("locked", NULL, key, "secret", ""), &test_err), ERR_INVALID,
                 "passphrase");
    assert_fails(keypair_open(test_path("absent"), both, &test_err), ERR_INVALID, "No such file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(the_ca_can_vouch_for_its_hosts_and_no_others),
        UNIT_TEST(the_same_hosts_give_the_same_text_while_the_key_stays),
        UNIT_TEST(a_leaf_is_kept_for_a_day),
        UNIT_TEST(the_operators_files_are_read_as_saved_and_their_faults_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
