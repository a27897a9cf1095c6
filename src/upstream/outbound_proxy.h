/* The proxy, if any, through which the gate reaches an upstream. Errors never repeat its URL. */
#pragma once

#include "base/url.h"

/* Every text ends in a NUL. */
struct outbound_proxy {
    enum {
        PROXY_OF_ENVIRONMENT, /* https_proxy and its kin, as curl reads them */
        PROXY_NONE,
        PROXY_GIVEN,
    } kind;
    struct str url;            /* "socks5h://proxy.example:1080" */
    struct str user, password; /* decoded */
    struct str written;        /* the URL with them */
    struct str bypass;         /* hosts to reach directly, as in no_proxy */
};

/* An http, https, socks5 or socks5h URL, or HOST:PORT, or "none". */
MUST_CHECK bool outbound_proxy_parse(struct arena *, struct str text, struct outbound_proxy *out,
                                     struct err *);

/* The URL of the proxy for a request, or null if it goes directly. The environment's may hold a password. */
const char *outbound_proxy_for(const struct outbound_proxy *, const struct url *);

/* The variable no_proxy, in either spelling. */
struct str outbound_proxy_host_bypass(void);
