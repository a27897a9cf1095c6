#include "http/destination.h"

#include "npm/npm.h"
#include "pypi/pypi.h"

static const struct ecosystem *const ecosystems[] = { &ecosystem_npm, &ecosystem_pypi };

struct host_role destination_role(const struct exchange *exchange, const struct ecosystem *ecosystem)
{
    return gate_host_role(exchange->site->config.gate, ecosystem, exchange->endpoint, exchange->path);
}

static bool is_at(struct str url, struct endpoint endpoint)
{
    struct endpoint own;
    struct str path;
    return endpoint_split_url(url, &own, &path) && endpoint_eq(own, endpoint);
}

static bool is_gate_itself(const struct exchange *exchange)
{
    return is_at(str_from(exchange->site->url), exchange->endpoint) ||
           is_at(exchange->site->config.public_url, exchange->endpoint);
}

/* A sandbox may know the gate by a name that the gate does not, so for its services the port has to do. */
static bool is_own_service(const struct exchange *exchange)
{
    struct endpoint own;
    struct str path;
    return str_starts(exchange->path, "/-/") &&
           endpoint_split_url(str_from(exchange->site->url), &own, &path) && own.port &&
           own.port == exchange->endpoint.port;
}

/* A host that only has files may be no more than a listing's claim, so it takes no other route away. */
static bool is_upstreams_request(const struct exchange *exchange)
{
    for (size_t i = 0; i < COUNT(ecosystems); i++) {
        struct host_role role = destination_role(exchange, ecosystems[i]);
        struct file_path file;
        if (role.has_listings ||
            (role.has_files && ecosystems[i]->read_path(exchange->arena, exchange->path, &file)))
            return true;
    }
    return false;
}

static enum destination of_direct_request(const struct exchange *exchange)
{
    struct str dialled = exchange->link->server_name;
    if (is_gate_itself(exchange))
        return TO_GATE;
    if (is_upstreams_request(exchange))
        return TO_UPSTREAM;
    return !dialled.len || str_eq_nocase(dialled, exchange->endpoint.host) ? TO_GATE : TO_STRANGER;
}

/* Some clients leave the port out of a Host. */
static bool strays_from_tunnel(const struct exchange *exchange)
{
    struct endpoint tunnel;
    return !endpoint_parse(exchange->link->authority, &tunnel) ||
           !str_eq_nocase(tunnel.host, exchange->endpoint.host) ||
           (exchange->endpoint.port && exchange->endpoint.port != tunnel.port);
}

enum destination destination_find(struct exchange *exchange)
{
    struct str tunnel = exchange->link->authority;
    if (exchange->site->config.admin.answer)
        return TO_GATE;
    bool is_proxied = tunnel.len || exchange->is_absolute;
    exchange->authority = exchange->authority.len ? exchange->authority : tunnel;
    if (!endpoint_parse(exchange->authority, &exchange->endpoint))
        return is_proxied ? TO_STRANGER : TO_GATE;
    if (!is_proxied)
        return of_direct_request(exchange);
    if (tunnel.len && (strays_from_tunnel(exchange) || !endpoint_parse(tunnel, &exchange->endpoint))) {
        exchange->endpoint = (struct endpoint){ 0 };
        return TO_STRANGER;
    }
    if (is_gate_itself(exchange) && !destination_role(exchange, &ecosystem_npm).has_listings &&
        !destination_role(exchange, &ecosystem_pypi).has_listings)
        return TO_GATE;
    if (gate_answers_for(exchange->site->config.gate, tunnel.len ? tunnel : exchange->authority))
        return TO_UPSTREAM;
    return is_own_service(exchange) ? TO_GATE : TO_STRANGER;
}
