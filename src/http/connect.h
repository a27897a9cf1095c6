/* Answers a CONNECT. It never connects anywhere: a 200 only means that the gate will itself answer for that
 * host inside. */
#pragma once

#include "http/link.h"
#include "http/wire.h"

enum connect_outcome {
    CONNECT_ENDED,      /* the client has had its answer, or is gone */
    CONNECT_CHALLENGED, /* it may try again with credentials */
    CONNECT_OPENED,     /* the link has the tunnel, and the wire is at the tunnel's first byte */
};

enum connect_outcome connect_answer(struct gate *, struct wire *, struct link *);

/* For a handshake, which carries no credential: if the link alone shows whose it is, logs that sandbox's
 * refusal. */
void connect_refuse_name(struct gate *, const struct link *, struct str name);
