/* The registries behind the gate, and which of them a name belongs to. */
#pragma once

#include "base/endpoint.h"
#include "base/ip.h"
#include "model/facts.h"
#include "upstream/outbound_proxy.h"

/* Another place where clients look for an upstream, or for its files. */
struct alias {
    struct endpoint endpoint;
    struct str path; /* ends in a slash; empty for a bare host */
};
typedef LIST(struct alias) alias_list;

bool aliases_have(const alias_list *, struct endpoint);

typedef LIST(struct ip_range) ip_range_list;

/* Every text here ends in a NUL. */
struct upstream {
    struct str name;
    const char *ecosystem;    /* "npm" or "pypi" */
    struct url url;           /* `text` ends in a slash and has no query; `user` and `password` are empty */
    str_list match;           /* globs over normalised names, in any case; none means every name */
    struct str authorization; /* the header's value, or empty. A secret, for url.origin alone */
    const char *ca_file;      /* or null */
    alias_list aliases, file_hosts;
    ip_range_list allow_addresses;
    struct outbound_proxy proxy;
    enum unknown_age unknown_age;
    bool own_packages; /* only the operator publishes there, so nothing waits to come of age */
    bool phantoms;
    bool skip_legacy_api; /* its listings are all that it is asked for dates */
};

typedef LIST(struct upstream) upstream_list;

/* Whether it is the upstream's own, an alias or a configured file host. */
bool upstream_has_host(const struct upstream *, struct endpoint);

/* The first whose match fits: the name's only origin. Null if there is none. */
const struct upstream *upstream_for(const upstream_list *, const char *ecosystem, struct str name);
/* The one without a match, or null. */
const struct upstream *upstream_catch_all(const upstream_list *, const char *ecosystem);

/* Makes an error the upstream's, unless it is this machine's. Returns false. */
bool upstream_blame(const struct upstream *, struct err *);
