#include "http/exchange.h"

#include "base/encoding.h"

#define TARGET_MAX (4 * KIB)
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

static bool check_path(struct str path, struct err *err)
{
    if (!str_eat(&path, "/") || str_has_control(path) || str_contains(path, "\\"))
        return err_set(err, ERR_INVALID,
                       "the path has a control character or a backslash, or no leading slash");
    for (struct str segment; str_next(&path, '/', &segment);)
        if (!segment.len || str_is(segment, ".") || str_is(segment, ".."))
            return err_set(err, ERR_INVALID, "the path has an empty or a dot segment");
    return true;
}

static bool find_base(struct exchange *exchange, struct err *err)
{
    struct str host = exchange_header(exchange, "Host");
    exchange->base = exchange->site->config.public_url;
    if (exchange->base.len)
        return true;
    if (host.len > HOST_MAX || !str_is_word(host, ".-_:[]"))
        return err_set(err, ERR_INVALID, "the Host header is not a host and port");
    struct buf base = buf_start(exchange->arena, 2 * HOST_MAX);
    buf_adds(&base, !host.len ? exchange->site->url : exchange->link->secure ? "https://" : "http://");
    buf_add(&base, host);
    return buf_finish(&base, &exchange->base, err);
}

bool exchange_parse(struct exchange *exchange, struct err *err)
{
    if (exchange->target.len > TARGET_MAX)
        return err_set(err, ERR_INVALID, "the path is over the limit of %zu bytes", TARGET_MAX);
    exchange->raw_path = exchange->target;
    str_cut(exchange->target, '?', &exchange->raw_path, &exchange->query);
    return percent_decode(exchange->arena, exchange->raw_path, &exchange->path, err) &&
           check_path(exchange->path, err) && find_base(exchange, err);
}

static bool came_through_proxy(const struct exchange *exchange)
{
    for (size_t i = 0; i < COUNT(forwarding_headers); i++)
        if (exchange_header(exchange, forwarding_headers[i]).ptr)
            return true;
    return false;
}

bool exchange_credential(const struct exchange *exchange, struct credential *out, struct err *err)
{
    if (!link_credential(exchange->link, exchange->arena, exchange_header(exchange, "Authorization"), out,
                         err))
        return false;
    out->forwarded = !out->given && (out->forwarded || came_through_proxy(exchange));
    return true;
}

enum client exchange_client(const struct exchange *exchange)
{
    struct str agent = exchange_header(exchange, "User-Agent");
    if (str_starts(agent, "uv/"))
        return CLIENT_UV;
    /* Berry goes by the name of its HTTP library. */
    return str_starts(agent, "Bun/") || str_starts(agent, "got ") ? CLIENT_SHOWS_ONLY_URL : CLIENT_OTHER;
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
