/* The socket between the gate and the init of an isolated command. In turn it carries the layers, an answer,
 * the environment, and then a byte for each signal to pass on. Its end is the end of the command. */
#pragma once

#include "isolate/layout.h"

/* `words` ends in a null. */
MUST_CHECK bool channel_send_words(struct arena *, int channel, char *const words[], struct err *);
MUST_CHECK char **channel_receive_words(struct arena *, int channel, struct err *);

MUST_CHECK bool channel_send_layers(struct arena *, int channel, const layer_list *, struct err *);
MUST_CHECK bool channel_receive_layers(struct arena *, int channel, layer_list *out, struct err *);

/* The answer is a socket that listens inside or, if that is -1, a failure, which the receiver takes for its
 * own. */
void channel_answer(int channel, int listener, const struct err *failure);
MUST_CHECK bool channel_await_answer(int channel, int *listener, struct err *);
