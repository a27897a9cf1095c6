/* What the default profile would have said to a request of the past, going by today's listings and orders. */
#pragma once

#include "gate/gate.h"
#include "model/spec.h"

struct past_request {
    struct spec spec;     /* one release, or a name for its listing */
    struct str file_name; /* may be empty */
    int64_t at_ms;
};

/* Only the verdict is set if it refuses nothing. A fault is a failure. */
MUST_CHECK bool gate_replay(struct gate *, struct arena *, const struct past_request *, struct refusal *out,
                            struct err *);
