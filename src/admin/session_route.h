/* /session: POST signs in with a token, GET says who is signed in, and DELETE signs out. */
#pragma once

#include "admin/admin.h"
#include "http/exchange.h"

#define SESSION_PATH "/session"

/* Anyone may send this body, so it is kept only if it is known to be small. */
bool session_route_wants_upload(const struct exchange *);
/* Says whether a response was queued. */
bool session_route(struct admin *, struct exchange *);
