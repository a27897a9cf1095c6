/* A client's non-blocking socket, and the layers of TLS that have been put on it. One thread uses it. */
#pragma once

#include "base/err.h"
#include "base/str.h"

#include <openssl/types.h>

struct wire {
    int fd;
    SSL *tls; /* the innermost layer, which owns the others; null without one */

    /* The functions that wait give up at this monotonic time, or when `alarm` is readable. */
    int64_t deadline_ms;
    int alarm;
};
void wire_close_p(struct wire *);

/* How a read or a write went. One that is all zero has met the end of the stream. */
struct flow {
    size_t count;
    short awaits; /* nothing moved; poll for these events, and try again */
    bool broken;
};

/* These never wait. Reads from a wire that has TLS must go on until one `awaits`, before a poll. */
struct flow wire_read(struct wire *, char *bytes, size_t size);
struct flow wire_write(struct wire *, struct str bytes);

/* Copies out some of what has come, and leaves it unread. It is empty if nothing more comes in time. */
struct str wire_peek(struct wire *, char *bytes, size_t size);
/* Reads what wire_peek has just shown, or the start of it. */
MUST_CHECK bool wire_take(struct wire *, char *bytes, size_t count);
MUST_CHECK bool wire_send(struct wire *, struct str bytes);
/* Takes over the session, and shakes hands as the server. ERR_UNAVAILABLE if the client just stops. */
MUST_CHECK bool wire_secure(struct wire *, SSL *session, struct err *);
/* Ends the stream, and reads what the client still sends: closing over unread bytes would reset the
 * connection, and cost the client the end of its answer. */
void wire_hang_up(struct wire *);
