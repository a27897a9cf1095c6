/* The cookie that holds a session's secret. */
#pragma once

#include "admin/admin.h"
#include "http/exchange.h"

#define SESSION_COOKIE_MAX 256

/* Empty if the request has none. */
struct str session_cookie_read(const struct admin *, const struct exchange *);
/* Adds the value of a Set-Cookie header. With an empty secret it takes the cookie away. */
void session_cookie_write(const struct admin *, const struct exchange *, struct str secret, struct buf *out);
