#include "admin/browser.h"

/* With `no-referrer`, a page's own forms would come with "Origin: null". */
/* clang-format off */
#define COMMON_HEADERS                                   \
    { "X-Content-Type-Options", "nosniff" },             \
    { "X-Frame-Options", "DENY" },                       \
    { "Referrer-Policy", "same-origin" },                \
    { "Cross-Origin-Resource-Policy", "same-origin" }
/* clang-format on */

const struct header browser_page_headers[] = {
    { "Content-Security-Policy",
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
      "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
      "require-trusted-types-for 'script'; trusted-types 'none'" },
    { "Cross-Origin-Opener-Policy", "same-origin" },
    COMMON_HEADERS,
    { 0 },
};

const struct header browser_data_headers[] = {
    { "Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox" },
    COMMON_HEADERS,
    { 0 },
};

/* Fetch metadata goes only to TLS and to loopback. */
bool browser_is_calling(const struct exchange *exchange)
{
    return exchange_header(exchange, "Sec-Fetch-Site").ptr || exchange_header(exchange, "Origin").ptr ||
           str_starts(exchange_header(exchange, "User-Agent"), "Mozilla/");
}

bool browser_uses_tls(const struct settings *settings, const struct exchange *exchange)
{
    return exchange->link->secure || str_starts(str_from(settings->admin_public_url), "https:");
}

static struct endpoint endpoint_in(struct str url)
{
    struct endpoint endpoint;
    struct str path;
    return endpoint_split_url(url, &endpoint, &path) ? endpoint : (struct endpoint){ 0 };
}

static bool is_in_settings(const struct settings *settings, struct str host)
{
    for (size_t i = 0; i < settings->admin_hosts.count; i++)
        if (str_eq_nocase(host, settings->admin_hosts.items[i]))
            return true;
    return str_eq_nocase(host, endpoint_in(str_from(settings->admin_public_url)).host) ||
           str_eq_nocase(host, str_before(str_from(settings->admin_listen), ':'));
}

/* An address cannot be rebound. The port is left to tunnels and port mappings. */
bool browser_host_is_ours(const struct settings *settings, const struct exchange *exchange)
{
    struct keypair *keypair = exchange->site->config.keypair;
    struct endpoint named;
    struct ip address;
    if (!exchange->authority.ptr) /* HTTP/1.0, so no browser */
        return true;
    return endpoint_parse(exchange->authority, &named) &&
           (ip_parse(named.host, &address) || str_is_nocase(named.host, "localhost") ||
            is_in_settings(settings, named.host) || (keypair && keypair_covers(keypair, named.host)));
}

/* A proxy in front may have replaced the Host. */
static bool is_own_origin(const struct settings *settings, const struct exchange *exchange, struct str origin)
{
    struct endpoint page = endpoint_in(origin), named;
    return page.host.len && (endpoint_eq(page, endpoint_in(str_from(settings->admin_public_url))) ||
                             (endpoint_parse(exchange->authority, &named) && endpoint_eq(page, named)));
}

bool browser_page_is_ours(const struct settings *settings, const struct exchange *exchange)
{
    struct str site = exchange_header(exchange, "Sec-Fetch-Site"),
               origin = exchange_header(exchange, "Origin");
    return (!site.ptr || str_is(site, "same-origin") || str_is(site, "none")) &&
           (!origin.ptr || is_own_origin(settings, exchange, origin));
}
