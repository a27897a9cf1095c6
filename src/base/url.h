/* http and https URLs, read by libcurl's parser so that we and the fetcher agree on what one means.
 * Errors never repeat a URL: it may hold a secret. */
#pragma once

#include "base/arena.h"

#define URL_MAX (8 * KIB)
#define URL_PATH_MAX (4 * KIB) /* that the gate takes in a request */

struct url {
    struct str text;   /* without credentials or fragment */
    struct str origin; /* "https://registry.example:443", in lower case */
    struct str host, port, path, query;
    struct str user, password; /* decoded */
    bool secure;
    bool slash_is_added; /* to the text and the path, by whoever parsed it */
};

MUST_CHECK bool url_parse(struct arena *, struct str text, struct url *out, struct err *);
/* A link or a Location as seen from the page at `base`; an empty base demands an absolute URL. */
MUST_CHECK bool url_resolve(struct arena *, struct str base, struct str link, struct url *out, struct err *);

/* For a decoded path: it starts with a slash, and has no control character, backslash, or empty or dot
 * segment. */
MUST_CHECK bool url_check_path(struct str path, struct err *);
