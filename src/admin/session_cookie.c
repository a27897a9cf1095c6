#include "admin/session_cookie.h"

#include "admin/browser.h"

/* Cookies are not kept apart by port, so each installation has a name of its own, which its gates share. The
 * prefix keeps other hosts of the domain, and plain HTTP, from setting it. */
static void add_name(const struct admin *admin, const struct exchange *exchange, struct buf *out)
{
    struct verifier key = audit_key(admin->audit);
    struct sha256 installation = sha256_of(str_from(key.name));
    buf_addf(out, "%ssandgate-%.8s", browser_uses_tls(admin->settings, exchange) ? "__Host-" : "",
             sha256_hex(&installation).text);
}

static struct str read_cookie(const struct admin *admin, const struct exchange *exchange)
{
    struct buf name = BUF_ON_STACK(SESSION_COOKIE_MAX);
    add_name(admin, exchange, &name);
    for (struct str rest = exchange_header(exchange, "Cookie"), pair, key, value;
         str_next(&rest, ';', &pair);)
        if (str_cut(str_trim(pair), '=', &key, &value) && str_eq(key, buf_text(&name)))
            return value;
    return STR_NONE;
}

struct session_secrets session_secrets_read(const struct admin *admin, const struct exchange *exchange)
{
    return (struct session_secrets){ read_cookie(admin, exchange), exchange_header(exchange, CSRF_HEADER) };
}

void session_cookie_write(const struct admin *admin, const struct exchange *exchange, struct str secret,
                          struct buf *out)
{
    add_name(admin, exchange, out);
    buf_addf(out, "=" STR_FMT "; Path=/; HttpOnly; SameSite=Strict%s%s", STR_ARG(secret),
             browser_uses_tls(admin->settings, exchange) ? "; Secure" : "", secret.len ? "" : "; Max-Age=0");
}
