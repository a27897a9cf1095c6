/* IP addresses and ranges of them. */
#pragma once

#include "base/err.h"
#include "base/str.h"

#include <sys/socket.h>

/* An IPv4 address is held as ::ffff:a.b.c.d, so that both ways to write it are one value. */
struct ip {
    uint8_t bytes[16];
};

struct ip_range {
    struct ip first;
    unsigned bits; /* of all 128: 10.0.0.0/8 has 104 */
};

struct ip_text {
    char text[52];
};

/* Dotted decimal, or IPv6 with or without brackets. No zone, and none of the old forms such as 127.1. */
MUST_CHECK bool ip_parse(struct str, struct ip *out);
/* False for a socket of another family. */
MUST_CHECK bool ip_from_socket(const struct sockaddr *, struct ip *out);
struct ip_text ip_text(struct ip);
bool ip_is_v4(struct ip);
bool ip_eq(struct ip, struct ip);

/* ADDRESS/BITS, or an address alone. ERR_INVALID also if a bit beyond the prefix is set, as in 10.0.0.1/8. */
MUST_CHECK bool ip_range_parse(struct str, struct ip_range *out, struct err *);
/* One spelling for each range; a single address has no /BITS. */
struct ip_text ip_range_text(struct ip_range);
/* The range of that many bits, out of 128, that holds the address. */
struct ip_range ip_range_around(struct ip, unsigned bits);
bool ip_range_holds(struct ip_range, struct ip);
