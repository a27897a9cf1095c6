/* Requests for an upstream's own URLs, and for those of any other host. */
#include "http/destination.h"
#include "http/routes.h"
#include "npm/npm.h"
#include "pypi/pypi.h"

static const struct file_route {
    const struct ecosystem *ecosystem;
    bool (*answer)(struct exchange *, const struct file_path *);
} file_routes[] = {
    { &ecosystem_npm, npm_route_tarball },
    { &ecosystem_pypi, pypi_route_part },
};

struct found_file {
    const struct file_route *route; /* null if the path is no file's */
    struct file_path file;
};

static void find_known_file(const struct exchange *exchange, struct found_file *out)
{
    for (size_t i = 0; !out->route && i < COUNT(file_routes); i++) {
        const struct ecosystem *ecosystem = file_routes[i].ecosystem;
        if (ecosystem->read_path(exchange->arena, exchange->path, &out->file) && !out->file.is_guess &&
            destination_role(exchange, ecosystem).has_files)
            out->route = &file_routes[i];
    }
}

static bool is_listed(struct exchange *exchange, const struct ecosystem *ecosystem,
                      const struct file_path *file, bool *out, struct err *err)
{
    struct ask ask = routes_ask(exchange, ecosystem, PATIENCE_MS);
    struct sighted_file sighted = { exchange->endpoint, exchange->path, file->is_guess,
                                    exchange->destination == TO_STRANGER };
    struct err invalid;
    ask.file_name = file->file_name;
    *out = false;
    return !ecosystem->dialect->normalize(exchange->arena, file->name, &ask.name, &invalid) ||
           gate_lists_file_at(exchange->site->config.gate, exchange->arena, &ask, &sighted, out, err);
}

/* Where the host or the layout is not known, the package's listing has to name the place. What looks like one
 * ecosystem's file goes to the other's upstream only at that one's host, since the name may be private. */
static bool find_listed_file(struct exchange *exchange, struct found_file *out, struct err *err)
{
    bool is_claimed = false;
    for (size_t i = 0; !out->route && i < COUNT(file_routes); i++) {
        const struct ecosystem *ecosystem = file_routes[i].ecosystem;
        bool listed;
        if (!ecosystem->read_path(exchange->arena, exchange->path, &out->file) ||
            (is_claimed && !destination_role(exchange, ecosystem).has_files))
            continue;
        if (!is_listed(exchange, ecosystem, &out->file, &listed, err))
            return false;
        is_claimed = true;
        out->route = listed ? &file_routes[i] : NULL;
    }
    return true;
}

bool proxy_route_stranger(struct exchange *exchange)
{
    struct found_file found = { 0 };
    struct refusal refusal;
    struct err err;
    if (exchange_is_read(exchange) && exchange->endpoint.host.len &&
        !find_listed_file(exchange, &found, &err))
        return routes_fail(exchange, &err);
    if (found.route)
        return found.route->answer(exchange, &found.file);
    return gate_refuse_host(exchange->site->config.gate, exchange->arena, &exchange->caller,
                            exchange->authority, &refusal, &err)
               ? denial_send(exchange, &refusal, DENY_PLAINLY)
               : routes_fail(exchange, &err);
}

static bool enter_registry(struct exchange *exchange, const struct host_role *role)
{
    struct err err;
    return arena_printf(exchange->arena, &exchange->registry, &err, STR_FMT STR_FMT, STR_ARG(exchange->base),
                        STR_ARG(str_head(role->root, role->root.len ? role->root.len - 1 : 0)));
}

static bool is_project_page(const struct host_role *pypi)
{
    struct str name = pypi->rest;
    str_eat_suffix(&name, "/");
    return pypi->root.len && !str_contains(name, "/");
}

/* One host may have both kinds of registry, one under the other's root. */
static bool route_listing(struct exchange *exchange)
{
    struct host_role npm = destination_role(exchange, &ecosystem_npm),
                     pypi = destination_role(exchange, &ecosystem_pypi);
    struct str release;
    struct pypi_release legacy;
    if (is_project_page(&pypi) &&
        (pypi.root.len > npm.root.len || (pypi.root.len == npm.root.len && str_ends(exchange->path, "/"))))
        return enter_registry(exchange, &pypi) && pypi_route_index(exchange, pypi.rest);
    if (pypi.has_listings && pypi_find_legacy(exchange->path, &legacy))
        return enter_registry(exchange, &pypi) && pypi_route_legacy(exchange, &legacy);
    if (npm.has_listings && str_ends(exchange->path, NPM_KEYS_PATH))
        return npm_route_keys(exchange);
    if (npm.has_listings && npm_find_attestations(exchange->path, &release))
        return npm_route_attestations(exchange, release);
    if (npm.root.len && npm.root.len >= pypi.root.len)
        return enter_registry(exchange, &npm) && npm_route(exchange, npm.rest);
    return routes_unknown(exchange);
}

bool proxy_route(struct exchange *exchange)
{
    struct found_file found = { 0 };
    struct err err;
    find_known_file(exchange, &found);
    if (!find_listed_file(exchange, &found, &err))
        return routes_fail(exchange, &err);
    return found.route ? found.route->answer(exchange, &found.file) : route_listing(exchange);
}
