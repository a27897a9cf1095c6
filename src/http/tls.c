#include "http/tls.h"

#include "base/fs.h"
#include "base/ip.h"
#include "base/text.h"

#include <netinet/in.h>
#include <openssl/err.h>

#define PEM_FILE_MAX MIB

bool tls_fail(struct err *err, enum err_kind kind, const char *fallback)
{
    const char *reason = ERR_reason_error_string(ERR_peek_error());
    ERR_clear_error();
    return err_set(err, kind, "%s", reason ? reason : fallback);
}

static int choose_protocol(SSL *session, const unsigned char **out, unsigned char *out_size,
                           const unsigned char *offered, unsigned offered_size, void *context)
{
    (void)session, (void)context;
    static const unsigned char ours[] = "\x08http/1.1";
    int outcome =
        SSL_select_next_proto((unsigned char **)out, out_size, ours, sizeof ours - 1, offered, offered_size);
    return outcome == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_NOACK;
}

SSL_CTX *tls_context_new(struct err *err)
{
    AUTO(SSL_CTX_free) SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    if (!context || !SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION) ||
        !SSL_CTX_set_cipher_list(context, "ECDHE+AESGCM:ECDHE+CHACHA20")) {
        tls_fail(err, ERR_SYSTEM, "OpenSSL cannot serve TLS");
        return NULL;
    }
    /* No session is resumed, so each handshake is judged by the name that it asks for. HTTP frames its own
     * messages, so an end without a close_notify cuts nothing short unseen. */
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_NO_AUTO_CHAIN);
    SSL_CTX_set_read_ahead(context, true);
    SSL_CTX_set_alpn_select_cb(context, choose_protocol, NULL);
    return TAKE(context);
}

BIO *pem_open(struct arena *arena, const char *path, struct err *err)
{
    struct str text;
    if (!fs_read(arena, path, PEM_FILE_MAX, &text, err))
        return NULL;
    if (!text_from_file(arena, text, &text, err)) {
        err_set(err, ERR_INVALID, "%s is not PEM text", path);
        return NULL;
    }
    BIO *pem = BIO_new_mem_buf(text.len ? text.ptr : "", (int)text.len);
    if (!pem)
        err_no_memory(err);
    return pem;
}

/* Without this, OpenSSL would prompt on the terminal. */
static int give_no_passphrase(char *out, int size, int writing, void *was_asked)
{
    (void)out, (void)size, (void)writing;
    *(bool *)was_asked = true;
    return -1;
}

EVP_PKEY *pem_read_key(const char *path, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(8 * PEM_FILE_MAX, err);
    AUTO(BIO_free) BIO *pem = arena ? pem_open(arena, path, err) : NULL;
    if (!pem)
        return NULL;
    bool is_encrypted = false;
    EVP_PKEY *key = PEM_read_bio_PrivateKey(pem, NULL, give_no_passphrase, &is_encrypted);
    ERR_clear_error();
    if (!key)
        err_set(err, ERR_INVALID, "%s %s", path,
                is_encrypted ? "has a passphrase; `openssl pkey` writes a copy without one"
                             : "holds no private key in PEM");
    return key;
}

struct ip_bytes tls_ip_of(struct str host)
{
    struct ip ip;
    struct ip_bytes out = { 0 };
    if (ip_parse(host, &ip))
        out.size = ip_is_v4(ip) ? sizeof(struct in_addr) : sizeof ip.bytes;
    memcpy(out.bytes, ip.bytes + sizeof ip.bytes - out.size, out.size);
    return out;
}
