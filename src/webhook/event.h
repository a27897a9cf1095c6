/* What a webhook can hear of. Each event is an entry of the log. */
#pragma once

#include "base/buf.h"
#include "store/log_rows.h"

/* The most urgent first. */
enum event {
    EVENT_ALERT,
    EVENT_REVIEW_REQUESTED,
    EVENT_REVIEW_OPENED,
    EVENT_REVIEW_REOPENED,
    EVENT_COUNT,
};

typedef unsigned event_set;
#define EVENT_BIT(event) (1U << (event))
#define ALL_EVENTS (EVENT_BIT(EVENT_COUNT) - 1)

const char *event_type(enum event); /* "review.opened" */
/* By a type, or by what types have before their dot; none for any other word. */
event_set events_named(struct str word);
/* Their types, with commas between them. */
void buf_add_events(struct buf *, event_set);

/* False for an entry that is none. */
bool event_of(const struct log_row *, enum event *out);
