#include "http/keypair.h"

#include "base/diag.h"
#include "base/thread.h"
#include "http/tls.h"

#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <stdlib.h>

#define SCRATCH_MAX (8 * MIB)

DEFINE_AUTO(GENERAL_NAMES *, GENERAL_NAMES_free);

struct contents {
    X509 *certificate;
    STACK_OF(X509) * chain;
    EVP_PKEY *key;
};

struct keypair {
    const char *certificate_path, *key_path;
    pthread_mutex_t mutex;
    struct contents contents;
};

static void contents_free_p(struct contents *contents)
{
    X509_free(contents->certificate);
    sk_X509_pop_free(contents->chain, X509_free);
    EVP_PKEY_free(contents->key);
}

static bool read_certificates(const char *path, struct contents *out, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(SCRATCH_MAX, err);
    AUTO(BIO_free) BIO *pem = arena ? pem_open(arena, path, err) : NULL;
    if (!pem)
        return false;
    if (!(out->chain = sk_X509_new_null()))
        return err_no_memory(err);
    for (X509 *next; (next = PEM_read_bio_X509(pem, NULL, NULL, ""));) {
        if (!sk_X509_push(out->chain, next)) {
            X509_free(next);
            return err_no_memory(err);
        }
    }
    bool read_all = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
    ERR_clear_error();
    if (!read_all)
        return err_set(err, ERR_INVALID, "certificate %d of %s is damaged", sk_X509_num(out->chain) + 1,
                       path);
    out->certificate = sk_X509_shift(out->chain);
    return out->certificate || err_set(err, ERR_INVALID, "%s holds no certificate in PEM", path);
}

static bool dress(const struct contents *contents, SSL *session, struct err *err)
{
    return SSL_use_cert_and_key(session, contents->certificate, contents->key, contents->chain, true) ||
           tls_fail(err, ERR_INVALID, "OpenSSL cannot use it");
}

static bool check(const struct keypair *keypair, const struct contents *contents, struct err *err)
{
    if (!X509_check_private_key(contents->certificate, contents->key)) {
        ERR_clear_error();
        return err_set(err, ERR_INVALID, "%s is not the key of the first certificate in %s",
                       keypair->key_path, keypair->certificate_path);
    }
    if (X509_cmp_current_time(X509_get0_notAfter(contents->certificate)) < 0)
        DIAG(DIAG_WARNING, "certificate-expired", { "file", str_from(keypair->certificate_path) });
    AUTO(SSL_CTX_free) SSL_CTX *context = tls_context_new(err);
    AUTO(SSL_free) SSL *trial = context ? SSL_new(context) : NULL;
    if (!trial)
        return context && err_no_memory(err);
    return dress(contents, trial, err) || err_wrap(err, "%s", keypair->certificate_path);
}

bool keypair_reload(struct keypair *keypair, struct err *err)
{
    AUTO(contents_free) struct contents spare = { 0 };
    if (!read_certificates(keypair->certificate_path, &spare, err) ||
        !(spare.key = pem_read_key(keypair->key_path, err)) || !check(keypair, &spare, err))
        return err_as(err, ERR_INVALID);
    LOCK(&keypair->mutex);
    struct contents fresh = spare;
    spare = keypair->contents;
    keypair->contents = fresh;
    return true;
}

struct keypair *keypair_open(const char *certificate_path, const char *key_path, struct err *err)
{
    AUTO(keypair_free) struct keypair *keypair = malloc(sizeof *keypair);
    if (!keypair) {
        err_no_memory(err);
        return NULL;
    }
    *keypair = (struct keypair){ certificate_path, key_path, .mutex = PTHREAD_MUTEX_INITIALIZER };
    return keypair_reload(keypair, err) ? TAKE(keypair) : NULL;
}

void keypair_free(struct keypair *keypair)
{
    if (keypair)
        contents_free_p(&keypair->contents);
    free(keypair);
}

bool keypair_dress(struct keypair *keypair, SSL *session, struct err *err)
{
    LOCK(&keypair->mutex);
    return dress(&keypair->contents, session, err);
}

bool keypair_covers(struct keypair *keypair, struct str name)
{
    LOCK(&keypair->mutex);
    return name.len && X509_check_host(keypair->contents.certificate, name.ptr, name.len, 0, NULL) == 1;
}

static struct str first_exact_name(const GENERAL_NAMES *names)
{
    for (int i = 0; i < sk_GENERAL_NAME_num(names); i++) {
        const GENERAL_NAME *name = sk_GENERAL_NAME_value(names, i);
        if (name->type != GEN_DNS)
            continue;
        struct str text = { (const char *)name->d.dNSName->data, (size_t)name->d.dNSName->length };
        if (text.len && str_is_word(text, ".-_"))
            return text;
    }
    return STR_NONE;
}

void keypair_add_host(struct keypair *keypair, const char *address, struct buf *out)
{
    LOCK(&keypair->mutex);
    X509 *certificate = keypair->contents.certificate;
    AUTO(GENERAL_NAMES_free)
    GENERAL_NAMES *names = X509_get_ext_d2i(certificate, NID_subject_alt_name, NULL, NULL);
    struct ip_bytes ip = tls_ip_of(str_from(address));
    struct str name = first_exact_name(names);
    buf_add(out,
            !name.len || X509_check_ip(certificate, ip.bytes, ip.size, 0) == 1 ? str_from(address) : name);
}
