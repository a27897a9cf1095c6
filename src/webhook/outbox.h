/* A webhook's messages, in the store. Entries are queued in the transaction that moves the webhook's place in
 * the log past them, and leave the queue only after an answer, so a crash can repeat a message and never
 * loses one. Of all processes on the store, only the one with the webhook's lease sends. */
#pragma once

#include "store/webhook_rows.h"
#include "webhook/post.h"

#define LEASE_MS (2 * POST_TIME_MAX_MS)

/* One thread's view of it. */
struct outbox {
    struct store *store;
    const struct webhook *webhook;
    int64_t unread; /* ahead of the stored place only by entries that are no events */
    bool is_behind; /* the last claim did not read the log to its end */
};

/* A webhook that the store does not know yet starts at the end of the log. */
MUST_CHECK bool outbox_open(struct store *, const struct webhook *, struct outbox *out, struct err *);

/* One attempt at one message. */
struct claim {
    struct message_row message;
    int64_t leased_ms; /* until when, which also tells it from later claims; 0 if nothing was claimed */
};

/* Queues what is new in the log, and takes the lease if a message is due. With nothing to do, it only reads.
 */
MUST_CHECK bool outbox_claim(struct outbox *, struct arena *, int64_t now_ms, struct claim *out,
                             struct err *);

/* What the operator should hear of an attempt. */
enum shift {
    SHIFT_NONE,
    SHIFT_FAILING, /* the first failure after a success */
    SHIFT_RECOVERED,
    SHIFT_ABANDONED, /* that was the message's last attempt */
};

/* Notes the outcome and gives the lease back. An attempt that was aborted does not count, nor does one whose
 * lease has passed to another. */
MUST_CHECK bool outbox_settle(struct store *, struct arena *, const struct claim *, const struct attempt *,
                              int64_t now_ms, enum shift *out, struct err *);
/* Ends all waits, for a receiver that has shown that it works. */
MUST_CHECK bool outbox_resume(struct store *, struct arena *, struct str name, int64_t now_ms, struct err *);

/* All is 0 for a webhook that no gate has served. */
struct outbox_state {
    struct webhook_row row;
    struct message_tally waiting;
};
MUST_CHECK bool outbox_state(struct db *, struct arena *, struct str name, struct outbox_state *out,
                             struct err *);
/* 0 if nothing waits. */
int64_t outbox_next_attempt(const struct outbox_state *);
