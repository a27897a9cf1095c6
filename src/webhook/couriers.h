/* The threads with which a gate sends messages. Each webhook has its own, so that a receiver that is down
 * holds up nothing else. They report to the operator's log. */
#pragma once

#include "audit/audit.h"
#include "webhook/webhook.h"

struct couriers;

/* A new webhook hears of what is logged after this returns. `console_url` may be null. All three outlive the
 * couriers. */
MUST_CHECK struct couriers *couriers_start(struct audit *, const webhook_list *, const char *console_url,
                                           struct err *);
/* Gives up the attempts that are under way; the next gate makes them again. */
void couriers_free(struct couriers *);
DEFINE_AUTO(struct couriers *, couriers_free);
