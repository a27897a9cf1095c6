/* What is sent. An entry makes the same message every time, with an id that no other log's entry has. */
#pragma once

#include "audit/audit.h"

struct message {
    struct str id, body;
};

/* `console_url` may be null. */
MUST_CHECK bool message_of_entry(struct audit *, struct arena *, int64_t index, const char *console_url,
                                 struct message *out, struct err *);
/* One that stands for no entry. */
MUST_CHECK bool message_of_test(struct arena *, struct str webhook, int64_t now_ms, struct message *out,
                                struct err *);
