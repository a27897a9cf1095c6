/* A listening TCP socket. */
#pragma once

#include "http/keypair.h"

struct listener {
    int fd;
    bool loopback;
    bool any_address;
    char host[64]; /* numeric, and in brackets for IPv6 */
    char port[8];
    char url[96];
};
#define LISTENER_NONE ((struct listener){ .fd = -1 })

/* `address` is HOST:PORT or [HOST]:PORT; port 0 takes any free one. */
MUST_CHECK bool listener_open(const char *address, struct listener *out, struct err *);
/* Of its `url`, which starts as http. */
void listener_set_scheme(struct listener *, bool secure);
/* A URL by which a client on this machine can reach it. `keypair` is null for plain HTTP. */
void listener_add_url(const struct listener *, struct keypair *, struct buf *out);
void listener_close_p(struct listener *);
