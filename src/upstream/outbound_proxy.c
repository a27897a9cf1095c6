#include "upstream/outbound_proxy.h"

#include "upstream/address.h"

#include <stdlib.h>

static const struct scheme {
    const char *name, *for_curl, *port;
} schemes[] = {
    { "http", "http", "80" },         { "https", "https", "443" },    { "socks4", "socks4", "1080" },
    { "socks4a", "socks4a", "1080" }, { "socks5", "socks5", "1080" }, { "socks5h", "socks5h", "1080" },
    { "socks", "socks5h", "1080" }, /* as npm reads it */
};

/* Takes it off the text. Without one, a proxy speaks HTTP. */
static const struct scheme *eat_scheme(struct str *text)
{
    struct str name, rest;
    if (!str_cut(*text, ':', &name, &rest) || !str_eat(&rest, "//"))
        return &schemes[0];
    *text = rest;
    for (size_t i = 0; i < COUNT(schemes); i++)
        if (str_is_nocase(name, schemes[i].name))
            return &schemes[i];
    return NULL;
}

static bool has_port(struct str authority)
{
    return str_contains(str_after_last(str_after_last(authority, '@'), ']'), ":");
}

bool outbound_proxy_parse(struct arena *arena, struct str text, struct outbound_proxy *out, struct err *err)
{
    static const char *const refusals[] = { "none", "off", "false", "no" };
    for (size_t i = 0; i < COUNT(refusals); i++) {
        if (str_is_nocase(text, refusals[i])) {
            *out = (struct outbound_proxy){ .kind = PROXY_NONE };
            return true;
        }
    }
    struct str authority = text, as_http;
    struct url url;
    const struct scheme *scheme = eat_scheme(&authority);
    bool is_bare_word = authority.len == text.len && !has_port(authority);
    str_eat_suffix(&authority, "/");
    if (!arena_printf(arena, &as_http, err, "http://" STR_FMT, STR_ARG(authority)))
        return false;
    if (!scheme || is_bare_word || str_has_control(text) ||
        strpbrk(as_http.ptr + strlen("http://"), "/?# ") || !url_parse(arena, as_http, &url, err))
        return err_set(err, ERR_INVALID,
                       "expected none, or an http, https or socks URL without a path; in a "
                       "password, percent-encode spaces and / ? # @");
    *out = (struct outbound_proxy){ .kind = PROXY_GIVEN, .user = url.user, .password = url.password };
    return arena_copy(arena, text, &out->written, err) &&
           arena_printf(arena, &out->url, err, "%s://%s:%s", scheme->for_curl, url.host.ptr,
                        has_port(authority) ? url.port.ptr : scheme->port);
}

static const char *first_variable(const char *const names[])
{
    for (; *names; names++)
        if (str_from(getenv(*names)).len)
            return getenv(*names);
    return NULL;
}
#define FIRST_VARIABLE(...) first_variable((const char *const[]){ __VA_ARGS__, NULL })

struct str outbound_proxy_host_bypass(void)
{
    return str_from(FIRST_VARIABLE("no_proxy", "NO_PROXY"));
}

static bool item_covers(struct str item, struct str host)
{
    struct str start = item, digits = STR_NONE;
    struct ip ip, first;
    if (!ip_parse(host, &ip)) {
        str_eat(&item, "*");
        str_eat(&item, ".");
        return host_is_within(host, item);
    }
    /* Unlike our own settings, these lists have 10.0.0.1/8 for 10.0.0.0/8. */
    int64_t width = str_contains(item, ":") ? 128 : 32, bits = width;
    if (str_cut(item, '/', &start, &digits) && (!str_to_int(digits, &bits) || bits > width))
        return false;
    return ip_parse(start, &first) &&
           ip_range_holds(ip_range_around(first, (unsigned)(128 - width + bits)), ip);
}

static bool is_bypassed(struct str list, struct str host)
{
    for (struct str field, item; str_next(&list, ',', &field);)
        while (str_next(&field, ' ', &item))
            if (str_is(item, "*") || item_covers(str_trim(item), host))
                return true;
    return false;
}

const char *outbound_proxy_for(const struct outbound_proxy *proxy, const struct url *url)
{
    if (proxy->kind != PROXY_OF_ENVIRONMENT)
        return is_bypassed(proxy->bypass, url->host) ? NULL : proxy->url.ptr;
    if (is_bypassed(outbound_proxy_host_bypass(), url->host))
        return NULL;
    /* Not HTTP_PROXY, which under CGI is a request's header. */
    return url->secure ? FIRST_VARIABLE("https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY")
                       : FIRST_VARIABLE("http_proxy", "all_proxy", "ALL_PROXY");
}
