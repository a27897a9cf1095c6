#include "upstream/upstream.h"

bool aliases_have(const alias_list *aliases, struct endpoint endpoint)
{
    for (size_t i = 0; i < aliases->count; i++)
        if (endpoint_eq(aliases->items[i].endpoint, endpoint))
            return true;
    return false;
}

bool upstream_has_host(const struct upstream *upstream, struct endpoint endpoint)
{
    return endpoint_eq(endpoint_of_url(&upstream->url), endpoint) ||
           aliases_have(&upstream->aliases, endpoint) || aliases_have(&upstream->file_hosts, endpoint);
}

/* npm tells "@Acme/ui" from "@acme/ui", but asking in public for the one gives away the other. */
static bool matches(const struct upstream *upstream, struct str name)
{
    for (size_t i = 0; i < upstream->match.count; i++)
        if (str_glob_nocase(upstream->match.items[i], name))
            return true;
    return upstream->match.count == 0;
}

const struct upstream *upstream_for(const upstream_list *upstreams, const char *ecosystem, struct str name)
{
    for (size_t i = 0; i < upstreams->count; i++) {
        const struct upstream *upstream = &upstreams->items[i];
        if (strcmp(upstream->ecosystem, ecosystem) == 0 && matches(upstream, name))
            return upstream;
    }
    return NULL;
}

const struct upstream *upstream_catch_all(const upstream_list *upstreams, const char *ecosystem)
{
    for (size_t i = 0; i < upstreams->count; i++)
        if (strcmp(upstreams->items[i].ecosystem, ecosystem) == 0 && !upstreams->items[i].match.count)
            return &upstreams->items[i];
    return NULL;
}

bool upstream_blame(const struct upstream *upstream, struct err *err)
{
    if (err->kind == ERR_SYSTEM)
        return false;
    if (upstream->name.len)
        err_wrap(err, "upstream \"%s\"", upstream->name.ptr);
    return err_as(err, ERR_UPSTREAM);
}
