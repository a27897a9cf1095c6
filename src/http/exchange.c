#include "http/exchange.h"

#include "base/encoding.h"
#include "http/destination.h"

#define HOST_MAX 260

struct str exchange_header(const struct exchange *exchange, const char *name)
{
    return str_from(MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name));
}

struct str exchange_parameter(const struct exchange *exchange, const char *name)
{
    for (struct str rest = exchange->query, pair, key, value; str_next(&rest, '&', &pair);)
        if (str_cut(pair, '=', &key, &value) && str_is(key, name))
            return value;
    return STR_NONE;
}

static bool find_base(struct exchange *exchange, struct err *err)
{
    struct str host = exchange->authority;
    /* A sandbox that has a socket may reach nothing else. */
    exchange->base = exchange->link->sandbox.len ? STR_NONE : exchange->site->config.public_url;
    if (exchange->base.len)
        return true;
    if (host.len > HOST_MAX || !str_is_word(host, ".-_:[]"))
        return err_set(err, ERR_INVALID, "the Host header is not a host and port");
    struct buf base = buf_start(exchange->arena, 2 * HOST_MAX);
    buf_adds(&base, !host.len ? exchange->site->url : exchange->link->secure ? "https://" : "http://");
    buf_add(&base, host);
    return buf_finish(&base, &exchange->base, err);
}

static bool find_origin(struct exchange *exchange, struct err *err)
{
    bool is_secure = exchange->is_absolute ? str_is_nocase(str_before(exchange->target, ':'), "https")
                                           : exchange->link->secure;
    struct buf origin = buf_start(exchange->arena, 2 * HOST_MAX);
    buf_adds(&origin, is_secure ? "https://" : "http://");
    buf_add_endpoint(&origin, exchange->endpoint);
    return buf_finish(&origin, &exchange->base, err);
}

/* The authority in an absolute target beats the Host. */
static void split_target(struct exchange *exchange)
{
    struct str target = exchange->target, *local = &exchange->local_target;
    struct endpoint named;
    *local = target;
    exchange->is_absolute = !str_starts(target, "/") && !exchange->site->config.admin.answer &&
                            endpoint_split_url(target, &named, local);
    exchange->authority = exchange->is_absolute
                              ? str_after_last(str_head(target, target.len - local->len), '/')
                              : exchange_header(exchange, "Host");
    exchange->raw_path = *local;
    str_cut(*local, '?', &exchange->raw_path, &exchange->query);
    if (exchange->is_absolute && !exchange->raw_path.len)
        exchange->raw_path = STR("/");
}

static bool starts_like_route(struct str path)
{
    static const char *const roots[] = { "npm", "pypi", "denied", "-" };
    return str_eat(&path, "/") && str_is_any(str_before(path, '/'), roots, COUNT(roots));
}

/* A load balancer may pass the path of public_url on. One that looks like a route could be the request's own.
 */
static bool drop_public_path(struct exchange *exchange, struct err *err)
{
    struct endpoint endpoint;
    struct str prefix;
    if (!endpoint_split_url(exchange->site->config.public_url, &endpoint, &prefix) || !prefix.len ||
        starts_like_route(prefix) || !str_eq(str_head(exchange->raw_path, prefix.len), prefix) ||
        !starts_like_route(str_skip(exchange->raw_path, prefix.len)))
        return true;
    exchange->raw_path = str_skip(exchange->raw_path, prefix.len);
    exchange->local_target = str_skip(exchange->local_target, prefix.len);
    return percent_decode(exchange->arena, exchange->raw_path, &exchange->path, err);
}

static bool read_path(struct exchange *exchange, struct err *err)
{
    if (exchange->local_target.len > URL_PATH_MAX)
        return err_set(err, ERR_INVALID, "the path is over the limit of %zu bytes", URL_PATH_MAX);
    return percent_decode(exchange->arena, exchange->raw_path, &exchange->path, err) &&
           url_check_path(exchange->path, err);
}

bool exchange_parse(struct exchange *exchange, struct err *err)
{
    split_target(exchange);
    bool has_path = read_path(exchange, err);
    exchange->path = has_path ? exchange->path : STR("/");
    exchange->destination = destination_find(exchange);
    if (!has_path && exchange->destination != TO_STRANGER) /* which is refused and logged whatever its path */
        return false;
    return exchange->destination == TO_GATE ? drop_public_path(exchange, err) && find_base(exchange, err)
                                            : find_origin(exchange, err);
}

static bool came_through_proxy(const struct exchange *exchange)
{
    for (size_t i = 0; i < COUNT(forwarding_headers); i++)
        if (exchange_header(exchange, forwarding_headers[i]).ptr)
            return true;
    return false;
}

/* What a client sends to a registry through its proxy is that registry's business, and so nobody's. */
static struct str authorization_of(const struct exchange *exchange)
{
    struct str for_proxy =
        exchange->is_absolute ? exchange_header(exchange, "Proxy-Authorization") : STR_NONE;
    return for_proxy.ptr || (exchange->is_absolute && exchange->destination != TO_GATE)
               ? for_proxy
               : exchange_header(exchange, "Authorization");
}

bool exchange_credential(const struct exchange *exchange, struct credential *out, struct err *err)
{
    if (!link_credential(exchange->link, exchange->arena, authorization_of(exchange), out, err))
        return false;
    out->may_be_foreign |=
        exchange->destination == TO_UPSTREAM && !exchange->is_absolute && !exchange->link->authority.len;
    out->forwarded = (!out->given || out->may_be_foreign) && (out->forwarded || came_through_proxy(exchange));
    return true;
}

enum client exchange_client(const struct exchange *exchange)
{
    struct str agent = exchange_header(exchange, "User-Agent");
    if (str_starts(agent, "uv/"))
        return CLIENT_UV;
    if (str_starts(agent, "poetry/"))
        return CLIENT_POETRY;
    /* Berry goes by the name of its HTTP library. */
    return str_starts(agent, "Bun/") || str_starts(agent, "got ") ? CLIENT_SHOWS_ONLY_URL : CLIENT_OTHER;
}

int64_t exchange_announced_size(const struct exchange *exchange)
{
    int64_t size;
    bool is_known = !exchange_header(exchange, "Transfer-Encoding").ptr &&
                    str_to_int(exchange_header(exchange, "Content-Length"), &size);
    return is_known ? MIN(size, UPLOAD_MAX) : UPLOAD_MAX;
}

bool exchange_upload(const struct exchange *exchange, struct str *out, struct err *err)
{
    if (exchange->upload_size > UPLOAD_MAX)
        return err_set(err, ERR_INVALID, "the file is over the limit of %d MiB", (int)(UPLOAD_MAX / MIB));
    if ((int64_t)exchange->upload.len != exchange->upload_size)
        return err_set(err, ERR_UNAVAILABLE, "too many files are being sent at once");
    *out = buf_text(&exchange->upload);
    return true;
}
