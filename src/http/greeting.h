/* All that comes before a connection's first request: TLS with the operator's certificate, CONNECT, and TLS
 * as one of the gate's hosts. */
#pragma once

#include "http/keypair.h"
#include "http/lobby.h"
#include "http/wire.h"

/* All that it points to must outlive the connections. */
struct greeter {
    struct gate *gate;
    struct ca *ca;           /* without one there is no proxy mode */
    struct keypair *keypair; /* with one, the ordinary listener speaks only TLS */
};

/* False if it is plain HTTP from its first byte. */
bool greeting_is_due(const struct greeter *, const struct arrival *);
/* Fills in the arrival's link, and says whether requests may follow on the wire. */
MUST_CHECK bool greet(const struct greeter *, const struct arrival *, struct wire *);
