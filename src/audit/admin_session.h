/* A browser's stay in the console. It stands for an admin token, and ends with it. Only one hash of its
 * secrets is kept, in the store, so that every gate on that store knows it. */
#pragma once

#include "audit/admin_token.h"

#define TOKEN_SESSIONS_MAX 32 /* one more ends the one that has been idle longest */

struct session_limits {
    int64_t idle_ms, lifetime_ms;
};

/* Each is random, and names no session without the other: a browser shows its cookies to every port of a
 * host, but an origin's storage to that origin alone. */
struct session_secrets {
    struct str cookie, csrf;
};

/* This is the only time that the secrets are known. */
MUST_CHECK bool admin_session_open(struct audit *, struct arena *, const struct admin_token *,
                                   struct session_limits, struct session_secrets *out, struct err *);
/* ERR_DENIED unless both the session and its token are live. It counts as use. */
MUST_CHECK bool admin_session_admit(struct audit *, struct session_secrets, struct session_limits,
                                    struct admin_token *out, struct err *);
/* Closing one that has ended changes nothing. */
MUST_CHECK bool admin_session_close(struct audit *, struct session_secrets, struct err *);
