/* http and https URLs, read by libcurl's parser so that we and the fetcher agree on what one means.
 * Errors never repeat a URL: it may hold a secret. */
#pragma once

#include "base/arena.h"

#define URL_MAX (8 * KIB)

struct url {
    struct str text;   /* without credentials or fragment */
    struct str origin; /* "https://registry.example:443", in lower case */
    struct str host, port, path, query;
    struct str user, password; /* decoded */
    bool secure;
};

MUST_CHECK bool url_parse(struct arena *, struct str text, struct url *out, struct err *);
/* A link or a Location as seen from the page at `base`; an empty base demands an absolute URL. */
MUST_CHECK bool url_resolve(struct arena *, struct str base, struct str link, struct url *out, struct err *);
