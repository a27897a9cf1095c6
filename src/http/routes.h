/* From a path to an answer. Each function says whether a response was queued. */
#pragma once

#include "http/denial.h"
#include "http/reply.h"

#define CHECK_PATH "/-/check"

bool routes_answer(struct exchange *);
/* Before the body comes: whether a route will want it, for a sandbox that is admitted. */
bool routes_want_upload(struct exchange *);
bool check_route(struct exchange *);

/* For an admitted GET or HEAD; `rest` is what follows the route's root. */
bool npm_route(struct exchange *, struct str rest);
bool pypi_route_index(struct exchange *, struct str rest);
bool pypi_route_file(struct exchange *, struct str rest);

/* Tarballs match under any prefix, since lockfiles keep the path of the registry that they were made with. */
struct npm_tarball {
    struct str name, file_name;
};
bool npm_find_tarball(const struct exchange *, struct npm_tarball *out);
bool npm_route_tarball(struct exchange *, const struct npm_tarball *);

/* So do keys and attestations, whose path a client puts behind its registry's. `release` is NAME@VERSION. */
bool npm_find_attestations(struct str path, struct str *release);
bool npm_route_attestations(struct exchange *, struct str release);
bool npm_route_keys(struct exchange *);

/* Audits are POSTs, but not writes. */
bool npm_is_audit_path(struct str path);
bool audit_route(struct exchange *);

/* What is the same for every package request; the caller fills in the rest. */
struct ask routes_ask(struct exchange *, const struct ecosystem *, int64_t patience_ms);
/* Sends what the gate answered or, if `err` is not null, how it failed. */
bool routes_deliver(struct exchange *, struct answer *, const struct err *, enum denial_style);
bool routes_unknown(struct exchange *);

/* How long a client that does not mind silence is kept waiting. */
#define PATIENCE_MS (30 * MINUTE_MS)
