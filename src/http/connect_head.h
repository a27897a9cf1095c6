/* The head of a CONNECT request, which libmicrohttpd cannot answer. */
#pragma once

#include "base/err.h"
#include "base/str.h"

#define HEADERS_MAX (16 * KIB)

/* It borrows from the text. */
struct connect_head {
    struct str authority;           /* as it was sent */
    struct str proxy_authorization; /* with a null `ptr` if there is none */
    bool forwarded, keeps_alive;
};

/* Whether a request that starts so may be one. */
bool connect_head_begins(struct str bytes);
/* The length up to and with the empty line, or 0 if that is yet to come. None ends before `from`. */
size_t connect_head_measure(struct str bytes, size_t from);
MUST_CHECK bool connect_head_parse(struct str text, struct connect_head *out, struct err *);
