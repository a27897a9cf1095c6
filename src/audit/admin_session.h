/* A browser's stay in the console. It stands for an admin token, and ends with it. Only the hash of its
 * secret is kept, in the store, so that every gate on that store knows it. */
#pragma once

#include "audit/admin_token.h"

#define TOKEN_SESSIONS_MAX 32 /* one more ends the one that has been idle longest */

struct session_limits {
    int64_t idle_ms, lifetime_ms;
};

/* This is the only time that `secret` is known. */
MUST_CHECK bool admin_session_open(struct audit *, struct arena *, const struct admin_token *,
                                   struct session_limits, struct str *secret, struct err *);
/* ERR_DENIED unless both the session and its token are live. It counts as use. */
MUST_CHECK bool admin_session_admit(struct audit *, struct str secret, struct session_limits,
                                    struct admin_token *out, struct err *);
/* Closing one that has ended changes nothing. */
MUST_CHECK bool admin_session_close(struct audit *, struct str secret, struct err *);

/* What a page shows to prove that it is the session's own. The secret cannot be had from it. */
struct hex_text admin_session_proof(struct str secret);
bool admin_session_is_proven(struct str secret, struct str proof);
