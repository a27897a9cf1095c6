/* The registries behind the gate, and which of them a name belongs to. */
#pragma once

#include "base/endpoint.h"
#include "model/facts.h"

/* Another place where clients look for an upstream, or for its files. */
struct alias {
    struct endpoint endpoint;
    struct str path; /* ends in a slash; empty for a bare host */
};
typedef LIST(struct alias) alias_list;

bool aliases_have(const alias_list *, struct endpoint);

/* Every text here ends in a NUL. */
struct upstream {
    struct str name;
    const char *ecosystem;    /* "npm" or "pypi" */
    struct url url;           /* `text` ends in a slash and has no query; `user` and `password` are empty */
    str_list match;           /* globs over normalised names; none means every name */
    struct str authorization; /* the header's value, or empty. A secret, for url.origin alone */
    const char *ca_file;      /* or null */
    alias_list aliases, file_hosts;
    enum unknown_age unknown_age;
    bool phantoms;
    bool skip_legacy_api; /* its listings are all that it is asked for dates */
};

typedef LIST(struct upstream) upstream_list;

/* The first whose match fits: the name's only origin. Null if there is none. */
const struct upstream *upstream_for(const upstream_list *, const char *ecosystem, struct str name);

/* Makes an error the upstream's, unless it is this machine's. Returns false. */
bool upstream_blame(const struct upstream *, struct err *);
