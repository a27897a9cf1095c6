/* From a path to an answer. Each function says whether a response was queued. */
#pragma once

#include "http/denial.h"
#include "http/reply.h"

#define CHECK_PATH "/-/check"

bool routes_answer(struct exchange *);
/* Before the body comes: whether a route will want it, for a sandbox that is admitted. */
bool routes_want_upload(struct exchange *);
bool check_route(struct exchange *);
bool request_route(struct exchange *);

/* For an admitted GET or HEAD; `rest` is what follows the route's root. */
bool npm_route(struct exchange *, struct str rest);
bool pypi_route_index(struct exchange *, struct str rest);
bool pypi_route_file(struct exchange *, struct str rest);

/* For what an ecosystem's read_path has found. */
bool npm_route_tarball(struct exchange *, const struct file_path *);
bool pypi_route_part(struct exchange *, const struct file_path *);

/* The legacy JSON API matches under any prefix: .../pypi/NAME/json and .../pypi/NAME/VERSION/json. */
struct pypi_release {
    struct str name, version; /* the version may be empty */
};
bool pypi_find_legacy(struct str path, struct pypi_release *out);
bool pypi_route_legacy(struct exchange *, const struct pypi_release *);

/* So do keys and attestations, whose path a client puts behind its registry's. `release` is NAME@VERSION. */
bool npm_find_attestations(struct str path, struct str *release);
bool npm_route_attestations(struct exchange *, struct str release);
bool npm_route_keys(struct exchange *);

/* Audits are POSTs, but not writes. */
bool npm_is_audit_path(struct str path);
bool audit_route(struct exchange *);

/* For an admitted GET or HEAD to an upstream, and for any admitted request to a stranger. */
bool proxy_route(struct exchange *);
bool proxy_route_stranger(struct exchange *);

/* What is the same for every package request; the caller fills in the rest. */
struct ask routes_ask(struct exchange *, const struct ecosystem *, int64_t patience_ms);
/* Sends what the gate answered or, if `err` is not null, how it failed. */
bool routes_deliver(struct exchange *, struct answer *, const struct err *, enum denial_style);
/* A fault, a quota, or a sandbox that is unknown or has ended; the last goes before the others. */
bool routes_fail(struct exchange *, const struct err *);
bool routes_unknown(struct exchange *);

/* How long a client that does not mind silence is kept waiting. */
#define PATIENCE_MS (30 * MINUTE_MS)
