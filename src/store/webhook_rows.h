/* How far each webhook has come, and the messages that wait for it; webhook/outbox.h gives them their
 * meaning. */
#pragma once

#include "store/db.h"

/* A time of 0 is never. */
struct webhook_row {
    struct str name;
    int64_t unread;               /* the index in the log from which on nothing is queued yet */
    int64_t leased_ms, paused_ms; /* until when */
    int64_t streak;               /* of attempts that failed in a row */
    int64_t delivered, failures, abandoned;
    int64_t succeeded_ms, failed_ms;
    struct str error; /* of the last failure */
};

/* Leaves an earlier row with that name as it is. */
MUST_CHECK bool webhook_rows_insert(struct db *, struct str name, int64_t unread, struct err *);
/* Fails with ERR_NOT_FOUND. */
MUST_CHECK bool webhook_rows_get(struct db *, struct arena *, struct str name, struct webhook_row *out,
                                 struct err *);
MUST_CHECK bool webhook_rows_update(struct db *, const struct webhook_row *, struct err *);

struct message_row {
    struct str webhook;
    int64_t index; /* of its entry in the log */
    int64_t attempts, due_ms;
};

/* A lower `priority` goes first. */
MUST_CHECK bool message_rows_insert(struct db *, struct str webhook, int64_t index, int64_t priority,
                                    int64_t now_ms, struct err *);
/* The first that is due. Fails with ERR_NOT_FOUND. */
MUST_CHECK bool message_rows_first_due(struct db *, struct str webhook, int64_t now_ms,
                                       struct message_row *out, struct err *);
MUST_CHECK bool message_rows_update(struct db *, const struct message_row *, struct err *);
MUST_CHECK bool message_rows_delete(struct db *, const struct message_row *, struct err *);
MUST_CHECK bool message_rows_make_due(struct db *, struct str webhook, int64_t now_ms, struct err *);

struct message_tally {
    int64_t count;
    int64_t oldest_ms, first_due_ms; /* 0 if there is none */
};
MUST_CHECK bool message_rows_tally(struct db *, struct str webhook, struct message_tally *out, struct err *);
