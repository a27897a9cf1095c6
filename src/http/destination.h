/* Whom a request is meant for. It only chooses among the gate's routes: nothing is ever passed on. */
#pragma once

#include "gate/hosts.h"
#include "http/exchange.h"

/* For an exchange that has its path and its authority. Sets its endpoint. */
enum destination destination_find(struct exchange *);
struct host_role destination_role(const struct exchange *, const struct ecosystem *);
