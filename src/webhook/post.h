/* One attempt to hand a signed message to a receiver. No redirect is followed, and the body of the answer is
 * ignored. */
#pragma once

#include "upstream/transfers.h"
#include "webhook/message.h"
#include "webhook/webhook.h"

#define POST_TIME_MAX_MS (15 * SECOND_MS)

struct attempt {
    bool is_accepted;
    long status;      /* 0 without an answer */
    int64_t wait_ms;  /* as Retry-After asks, or 0 */
    struct err cause; /* if it is not accepted; ERR_UNAVAILABLE if the transfers were aborted */
};

struct attempt post_message(struct transfers *, struct arena *, const struct webhook *,
                            const struct message *);
