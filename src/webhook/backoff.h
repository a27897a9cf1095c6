/* How long to wait after an attempt that failed. */
#pragma once

#include "webhook/post.h"

#define MESSAGE_ATTEMPTS_MAX 84 /* which takes three days at least */

/* Until a message that has failed so many times is due again. */
int64_t backoff_of_message(int64_t failures);
/* Until any message goes to a receiver whose last `streak` attempts have failed. It is short if the fault may
 * be one message's, so that such a message cannot keep the others waiting. */
int64_t backoff_of_receiver(const struct attempt *last, int64_t streak);
