/* Source addresses and Unix sockets, by which a sandbox is known without a token. Each has at most one open
 * sandbox at a time. */
#pragma once

#include "audit/log_txn.h"
#include "audit/sandbox.h"

/* Gives them to a sandbox that is being opened. ERR_INVALID if one is malformed or taken. */
MUST_CHECK bool binding_claim(struct log_txn *, const struct sandbox_spec *, struct sandbox *, struct err *);
