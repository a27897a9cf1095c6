/* The certificates of the gate's CA. Its subject follows from its key, so every root that was issued with one
 * key vouches for every leaf of that key, within the root's constraints. */
#pragma once

#include "http/tls.h"

MUST_CHECK X509 *ca_issue_root(EVP_PKEY *ca_key, const str_list *hosts, int64_t now_ms, struct err *);
MUST_CHECK X509 *ca_issue_leaf(EVP_PKEY *ca_key, EVP_PKEY *key, struct str host, int64_t now_ms,
                               struct err *);
