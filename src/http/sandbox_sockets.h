/* Listens on the Unix sockets of all sandboxes that have one, in one thread. Of several gates on a data
 * folder one does, and another takes over when it stops. */
#pragma once

#include "http/server.h"

struct sandbox_sockets;

/* The socket of a sandbox that has ended stays for `linger_ms`, to tell its clients so. */
MUST_CHECK struct sandbox_sockets *sandbox_sockets_start(struct store *, struct server *, int64_t linger_ms,
                                                         struct err *);
/* Removes the sockets. Their connections stay with the server. */
void sandbox_sockets_free(struct sandbox_sockets *);
DEFINE_AUTO(struct sandbox_sockets *, sandbox_sockets_free);

/* For another process: waits until the gate has caught up with the store and listens at the path.
 * ERR_UNAVAILABLE if no gate is running. */
MUST_CHECK bool sandbox_sockets_await(struct store *, const char *path, int64_t deadline_ms, struct err *);
