#include "base/ip.h"

#include "base/buf.h"

#include <arpa/inet.h>

#define ALL_BITS 128U
#define V4_OFFSET 12U
#define V4_PREFIX_BITS (8 * V4_OFFSET)

static const struct ip v4_prefix = { .bytes = { [10] = 0xff, [11] = 0xff } };

bool ip_parse(struct str text, struct ip *out)
{
    bool bracketed = str_eat(&text, "[");
    char copy[INET6_ADDRSTRLEN] = { 0 };
    if ((bracketed && !str_eat_suffix(&text, "]")) || !text.len || text.len >= sizeof copy ||
        str_has_control(text))
        return false;
    memcpy(copy, text.ptr, text.len);
    struct ip ip = v4_prefix;
    if ((bracketed || inet_pton(AF_INET, copy, ip.bytes + V4_OFFSET) != 1) &&
        inet_pton(AF_INET6, copy, ip.bytes) != 1)
        return false;
    *out = ip;
    return true;
}

bool ip_from_socket(const struct sockaddr *address, struct ip *out)
{
    const char *bytes = (const char *)address;
    if (address->sa_family == AF_INET6) {
        memcpy(out->bytes, bytes + offsetof(struct sockaddr_in6, sin6_addr), sizeof(struct in6_addr));
    } else if (address->sa_family == AF_INET) {
        *out = v4_prefix;
        memcpy(out->bytes + V4_OFFSET, bytes + offsetof(struct sockaddr_in, sin_addr),
               sizeof(struct in_addr));
    }
    return address->sa_family == AF_INET6 || address->sa_family == AF_INET;
}

struct ip_text ip_text(struct ip ip)
{
    struct ip_text out = { 0 };
    if (ip_is_v4(ip))
        inet_ntop(AF_INET, ip.bytes + V4_OFFSET, out.text, sizeof out.text);
    else
        inet_ntop(AF_INET6, ip.bytes, out.text, sizeof out.text);
    return out;
}

bool ip_is_v4(struct ip ip)
{
    return memcmp(ip.bytes, v4_prefix.bytes, V4_OFFSET) == 0;
}

bool ip_eq(struct ip a, struct ip b)
{
    return memcmp(a.bytes, b.bytes, sizeof a.bytes) == 0;
}

bool ip_range_parse(struct str text, struct ip_range *out, struct err *err)
{
    struct str address = text, digits;
    bool has_bits = str_cut(text, '/', &address, &digits);
    struct ip ip;
    if (!ip_parse(address, &ip))
        return err_set(err, ERR_INVALID,
                       "expected an IP address or a range, such as 10.0.0.7 or 10.0.0.0/24");
    unsigned width = str_contains(address, ":") ? ALL_BITS : ALL_BITS - V4_PREFIX_BITS;
    int64_t bits = width;
    if (has_bits && (!str_to_int(digits, &bits) || bits > width))
        return err_set(err, ERR_INVALID, "expected a number from 0 to %u after the slash", width);
    struct ip_range range = ip_range_around(ip, ALL_BITS - width + (unsigned)bits);
    if (!ip_eq(range.first, ip))
        return err_set(err, ERR_INVALID, "write %s for the whole range, or %s for the one address",
                       ip_range_text(range).text, ip_text(ip).text);
    *out = range;
    return true;
}

struct ip_text ip_range_text(struct ip_range range)
{
    struct ip_text out;
    struct buf text = buf_fixed(out.text, sizeof out.text);
    buf_adds(&text, ip_text(range.first).text);
    if (range.bits < ALL_BITS)
        buf_addf(&text, "/%u", range.bits - (ip_is_v4(range.first) ? V4_PREFIX_BITS : 0));
    return out;
}

struct ip_range ip_range_around(struct ip ip, unsigned bits)
{
    for (unsigned i = bits / 8; i < sizeof ip.bytes; i++)
        ip.bytes[i] &= (uint8_t)(i == bits / 8 ? 0xff00U >> bits % 8 : 0);
    return (struct ip_range){ ip, bits };
}

bool ip_range_holds(struct ip_range range, struct ip ip)
{
    return ip_eq(ip_range_around(ip, range.bits).first, range.first);
}
