/* A host and a port, as in a Host header. Ports 80 and 443 count as one, since lockfiles name a registry by
 * either scheme. */
#pragma once

#include "base/buf.h"
#include "base/url.h"

#define HOST_NAME_LIMIT 253
#define ENDPOINT_TEXT_MAX (HOST_NAME_LIMIT + sizeof ":65535")

struct endpoint {
    struct str host; /* borrowed, in any case, without a final dot; an IPv6 address has its brackets */
    uint16_t port;   /* 0 for 80, 443 or none */
};

/* HOST or HOST:PORT. What passes is safe in a URL, JSON, HTML and headers. */
MUST_CHECK bool endpoint_parse(struct str, struct endpoint *out);
struct endpoint endpoint_of_url(const struct url *);
/* Of an absolute http or https URL without credentials. `path` gets all that follows, which may be nothing.
 */
MUST_CHECK bool endpoint_split_url(struct str url, struct endpoint *out, struct str *path);

static inline bool endpoint_eq(struct endpoint a, struct endpoint b)
{
    return a.port == b.port && str_eq_nocase(a.host, b.host);
}

/* In lower case. */
void buf_add_endpoint(struct buf *, struct endpoint);
