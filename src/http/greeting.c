#include "http/greeting.h"

#include "base/diag.h"
#include "base/endpoint.h"
#include "base/ip.h"
#include "gate/hosts.h"
#include "http/bare_reply.h"
#include "http/ca.h"
#include "http/connect.h"
#include "http/connect_head.h"
#include "http/tls.h"

#define HANDSHAKE_RECORD 0x16 /* the first byte of TLS */
#define CONNECTS_MAX 8
#define SCRATCH_MAX (8 * MIB)

/* One handshake. `dress` chooses the certificate, once the client has said which name it wants. */
struct handshake {
    const struct greeter *greeter;
    struct link *link;
    int fd;
    bool (*dress)(struct handshake *, SSL *session, struct err *);
    struct err err;
};

static bool dress_as_operator(struct handshake *handshake, SSL *session, struct err *err)
{
    return keypair_dress(handshake->greeter->keypair, session, err);
}

/* Whatever name the client now asks for, the CONNECT's is the one that was judged. */
static bool dress_as_tunnel(struct handshake *handshake, SSL *session, struct err *err)
{
    struct endpoint endpoint;
    return endpoint_parse(handshake->link->authority, &endpoint) &&
           ca_dress(handshake->greeter->ca, session, endpoint.host, err);
}

static void add_local_address(struct buf *out, int fd)
{
    struct sockaddr_storage local = { 0 };
    struct ip ip;
    if (getsockname(fd, (struct sockaddr *)&local, &(socklen_t){ sizeof local }) == 0 &&
        ip_from_socket((struct sockaddr *)&local, &ip))
        buf_addf(out, ip_is_v4(ip) ? "%s" : "[%s]", ip_text(ip).text);
}

/* On any port: a handshake does not say which one the client dialled. */
static bool check_own_host(const struct handshake *handshake, struct str host, struct err *err)
{
    struct gate *gate = handshake->greeter->gate;
    if (gate_answers_for(gate, host))
        return true;
    AUTO(arena_free) struct arena *arena = arena_new(SCRATCH_MAX, err);
    str_list hosts;
    if (!arena || !gate_hosts(gate, arena, &hosts, err))
        return false;
    for (size_t i = 0; i < hosts.count; i++)
        if (str_eq(hosts.items[i], host))
            return true;
    connect_refuse_name(gate, handshake->link, host);
    return err_set(err, ERR_DENIED, STR_FMT " is not one of the gate's hosts", STR_ARG(host));
}

static bool dress_by_name(struct handshake *handshake, SSL *session, struct err *err)
{
    struct link *link = handshake->link;
    struct buf asked = BUF_ON_STACK(TLSEXT_MAXLEN_host_name),
               name = buf_start(link->arena, ENDPOINT_TEXT_MAX);
    buf_add(&asked, str_from(SSL_get_servername(session, TLSEXT_NAMETYPE_host_name)));
    if (!asked.len)
        add_local_address(&asked, handshake->fd);
    struct endpoint endpoint;
    if (!endpoint_parse(buf_text(&asked), &endpoint))
        return err_set(err, ERR_DENIED, "the client named no host");
    buf_add_endpoint(&name, (struct endpoint){ .host = endpoint.host });
    return buf_finish(&name, &link->server_name, err) && check_own_host(handshake, link->server_name, err) &&
           ca_dress(handshake->greeter->ca, session, link->server_name, err);
}

static int hear_name(SSL *session, int *alert, void *context)
{
    (void)context;
    struct handshake *handshake = SSL_get_app_data(session);
    if (SSL_get_certificate(session)) /* this is the second hello of one handshake */
        return SSL_TLSEXT_ERR_OK;
    if (handshake->dress(handshake, session, &handshake->err))
        return SSL_TLSEXT_ERR_OK;
    *alert = handshake->err.kind == ERR_DENIED ? SSL_AD_UNRECOGNIZED_NAME : SSL_AD_INTERNAL_ERROR;
    return SSL_TLSEXT_ERR_ALERT_FATAL;
}

/* Made at the first need, since most runs have none and it takes milliseconds. */
static SSL *new_session(struct err *err)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static SSL_CTX *context;
    LOCK(&mutex);
    if (!context && (context = tls_context_new(err)))
        SSL_CTX_set_tlsext_servername_callback(context, hear_name);
    SSL *session = context ? SSL_new(context) : NULL;
    if (context && !session)
        err_no_memory(err);
    return session;
}

/* Clients open connections that they turn out not to need, so leaving is no cause for a warning. */
static void note_failure(const struct link *link, const struct err *cause)
{
    DIAG(cause->kind == ERR_UNAVAILABLE ? DIAG_INFO : DIAG_WARNING, "handshake-failed",
         { "sandbox", link->sandbox }, { "host", link->authority.len ? link->authority : link->server_name },
         { "error", str_from(cause->text) });
}

static bool shake_hands(const struct greeter *greeter, struct link *link, struct wire *wire,
                        bool dress(struct handshake *, SSL *, struct err *))
{
    struct handshake handshake = { greeter, link, wire->fd, .dress = dress };
    struct err err;
    SSL *session = new_session(&err);
    if (session)
        SSL_set_app_data(session, &handshake);
    link->secure = session && wire_secure(wire, session, &err);
    if (!link->secure)
        note_failure(link, handshake.err.kind ? &handshake.err : &err);
    return link->secure;
}

static bool turn_away_plain(struct wire *wire)
{
    struct buf reply = BUF_ON_STACK(BARE_REPLY_MAX);
    buf_add_bare_error(&reply, "400 Bad Request\r\nConnection: close",
                       "Sandgate speaks only TLS on this port; use https://.");
    (void)!wire_send(wire, buf_text(&reply));
    return false;
}

/* Some clients open a tunnel for http:// too. */
static bool enter_tunnel(const struct greeter *greeter, struct link *link, struct wire *wire)
{
    char first;
    link->secure = false;
    return wire_peek(wire, &first, 1).len &&
           (first != HANDSHAKE_RECORD || shake_hands(greeter, link, wire, dress_as_tunnel));
}

static bool answer_connects(const struct greeter *greeter, struct link *link, struct wire *wire)
{
    enum connect_outcome outcome = CONNECT_CHALLENGED;
    for (int i = 0; i < CONNECTS_MAX && outcome == CONNECT_CHALLENGED; i++) {
        char bytes[sizeof "CONNECT"];
        struct str start = wire_peek(wire, bytes, sizeof bytes);
        if (!connect_head_begins(start))
            return start.len;
        outcome = connect_answer(greeter->gate, wire, link);
    }
    return outcome == CONNECT_OPENED && enter_tunnel(greeter, link, wire);
}

/* A sandbox's own socket is no listener of the operator's, and has no use for that certificate. */
static bool is_operators(const struct greeter *greeter, const struct arrival *arrival)
{
    return greeter->keypair && !arrival->needs_tls && !arrival->link->sandbox.len;
}

bool greeting_is_due(const struct greeter *greeter, const struct arrival *arrival)
{
    struct str start = { &arrival->first_byte, 1 };
    return arrival->needs_tls || is_operators(greeter, arrival) ||
           (greeter->ca && (arrival->first_byte == HANDSHAKE_RECORD || connect_head_begins(start)));
}

bool greet(const struct greeter *greeter, const struct arrival *arrival, struct wire *wire)
{
    struct link *link = arrival->link;
    bool is_own = is_operators(greeter, arrival);
    if (arrival->first_byte != HANDSHAKE_RECORD)
        return is_own || arrival->needs_tls ? turn_away_plain(wire) : answer_connects(greeter, link, wire);
    if (!is_own)
        return shake_hands(greeter, link, wire, dress_by_name);
    return shake_hands(greeter, link, wire, dress_as_operator) &&
           (!greeter->ca || answer_connects(greeter, link, wire));
}
