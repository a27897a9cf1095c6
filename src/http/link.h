/* One client's connection. The server fills it in before the first request, and then it does not change.
 * Texts end in a NUL, and are empty where they do not apply. */
#pragma once

#include "base/ip.h"
#include "gate/gate.h"

#include <sys/socket.h>

struct link {
    struct arena *arena;
    struct ip peer;     /* all zero on a Unix socket */
    struct str sandbox; /* the one that its listening socket is bound to */
    bool secure;        /* its requests come in TLS; in a tunnel, that is the tunnel's own TLS */

    /* Of a tunnel. The host is one that the gate answers for. */
    struct str authority;           /* as buf_add_endpoint writes it */
    struct str proxy_authorization; /* with a null `ptr` if the CONNECT had no such header */
    bool forwarded;                 /* it had one of `forwarding_headers` */

    /* Of a client that dialled one of the gate's hosts itself, and got a certificate from the gate's CA: the
     * SNI name in lower case or, without one, the local address, in brackets if IPv6. */
    struct str server_name;

    struct line *line; /* null on the admin listener */
};

/* Those that a proxy in front of the gate adds. */
extern const char *const forwarding_headers[6];

/* Who is calling, given a request's Authorization header. In a tunnel that header was meant for a registry,
 * and the CONNECT's counts instead. One that cannot be read is a wrong token, never none. */
MUST_CHECK bool link_credential(const struct link *, struct arena *, struct str authorization,
                                struct credential *out, struct err *);
