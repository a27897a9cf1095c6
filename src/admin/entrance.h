/* Who is calling the admin listener: the holder of a token, or a browser with a session's secrets. The store
 * is asked every time, so a revocation holds from the next request on. */
#pragma once

#include "admin/admin.h"
#include "http/exchange.h"

/* These fail with ERR_DENIED for no live credential, and ERR_QUOTA for one wrong token too many. */
MUST_CHECK bool entrance_admit(struct admin *, const struct exchange *, struct admin_token *out,
                               struct err *);
MUST_CHECK bool entrance_admit_session(struct admin *, const struct exchange *, struct admin_token *out,
                                       struct err *);
MUST_CHECK bool entrance_admit_sign_in(struct admin *, const struct exchange *, struct str secret,
                                       struct admin_token *out, struct err *);

/* What entrance_admit will say, with no effect on the throttle. */
bool entrance_would_admit(struct admin *, const struct exchange *, struct admin_token *out);

/* Answers one of those failures, or ERR_MISMATCH for a role that falls short. Says whether a response was
 * queued. */
bool entrance_refuse(struct exchange *, const struct err *);
