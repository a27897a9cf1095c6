/* For each range of source addresses that was ever given to a sandbox, the last one to have it. */
#pragma once

#include "base/ip.h"
#include "store/sandbox_rows.h"

MUST_CHECK bool address_rows_put(struct db *, struct ip_range, struct str sandbox, struct err *);
MUST_CHECK bool address_rows_any(struct db *, bool *out, struct err *);
/* Of the sandboxes that have had any address of the range, one that is open or else the one that ended last.
 * ERR_NOT_FOUND if none has. */
MUST_CHECK bool address_rows_holder(struct db *, struct arena *, struct ip_range, struct sandbox *out,
                                    struct err *);
