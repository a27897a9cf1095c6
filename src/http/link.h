/* One client's connection. The server fills it in before the first request, and then it does not change.
 * Texts end in a NUL, and are empty where they do not apply. */
#pragma once

#include "gate/gate.h"

#include <sys/socket.h>

struct link {
    struct arena *arena;
    struct sockaddr_storage peer; /* the socket's own; no header changes it. AF_UNIX for a Unix socket */
    struct str sandbox;           /* the one that its listening socket is bound to */
    bool secure;                  /* its requests come in TLS; in a tunnel, that is the tunnel's own TLS */

    /* Of a tunnel. The host is one that the gate answers for. */
    struct str authority;           /* as buf_add_endpoint writes it */
    struct str proxy_authorization; /* with a null `ptr` if the CONNECT had no such header */
    bool forwarded;                 /* it had one of `forwarding_headers` */

    /* Of a client that dialled one of the gate's hosts itself, and got a certificate from the gate's CA: the
     * SNI name in lower case or, without one, the local address, in brackets if IPv6. */
    struct str server_name;

    void *ticket; /* the guard's */
};

/* Those that a proxy in front of the gate adds. */
extern const char *const forwarding_headers[6];

/* Counts connections, and may refuse them. `enter` runs in the accept loop, when only `peer` and `sandbox`
 * are known; its failure is the client's 429. `leave` runs once for each link that entered, when no request
 * is left on it, in any thread. Both may be null. */
struct link_guard {
    bool (*enter)(void *context, struct link *, struct err *);
    void (*leave)(void *context, struct link *);
    void *context;
};

/* Who is calling, given a request's Authorization header. In a tunnel that header was meant for a registry,
 * and the CONNECT's counts instead. One that cannot be read is a wrong token, never none. */
MUST_CHECK bool link_credential(const struct link *, struct arena *, struct str authorization,
                                struct credential *out, struct err *);
