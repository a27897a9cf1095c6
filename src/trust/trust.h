/* Whom the gate trusts to vouch for a file: Sigstore's authorities and logs, and registries' signing keys. It
 * does not change once loaded, and any number of threads may verify at once. */
#pragma once

#include "base/hash.h"

struct trust;

/* What is shipped, and what `trust import` has put in the data folder, which may be null. */
MUST_CHECK struct trust *trust_load(const char *data_dir, struct err *);
struct trust *trust_hold(struct trust *);
void trust_release(struct trust *);
DEFINE_AUTO(struct trust *, trust_release);

/* Changes whenever trust_load could give another result. It reads no file, so it can be polled. */
struct sha256 trust_fingerprint(const char *data_dir);
/* Of all that it trusts. */
const struct sha256 *trust_digest(const struct trust *);

/* The registry keys, as /-/npm/v1/keys lists them. */
void trust_emit_npm_keys(struct buf *, const struct trust *);
