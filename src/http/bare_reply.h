/* Answers to a client that libmicrohttpd has not been given. Clients show the reason phrase of a failed
 * CONNECT and little else, so each has one of its own. */
#pragma once

#include "gate/refusal.h"

#define BARE_REPLY_MAX (8 * KIB)

/* `head` is the status line after the version, and any further headers, with no line break at its end. */
void buf_add_bare_error(struct buf *, const char *head, const char *sentence);
void buf_add_bare_refusal(struct buf *, const char *head, const struct refusal *);

/* For a connection that there is no room for: a 429 for ERR_DENIED, or else a 503. It never waits. */
void bare_reply_busy(int fd, const struct err *why);
