/* The cookie that holds one of a session's secrets, and the header that holds the other. */
#pragma once

#include "admin/admin.h"
#include "audit/admin_session.h"
#include "http/exchange.h"

#define SESSION_COOKIE_MAX 256
#define CSRF_HEADER "Sandgate-CSRF"

/* Each is empty if the request lacks it. */
struct session_secrets session_secrets_read(const struct admin *, const struct exchange *);
/* Adds the value of a Set-Cookie header. With an empty secret it takes the cookie away. */
void session_cookie_write(const struct admin *, const struct exchange *, struct str secret, struct buf *out);
