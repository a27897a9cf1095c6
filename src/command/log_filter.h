/* Which entries `log show` prints: --kind, --package, --rule, --since and --until. An entry must pass each
 * option that is given, by any one of its values. */
#pragma once

#include "command/period.h"
#include "model/dialect.h"
#include "store/log_rows.h"
#include "store/rollup_rows.h"

struct wanted_package {
    const struct dialect *dialect;
    struct str purl;           /* without a version */
    const struct range *range; /* null for any */
};

struct log_filter {
    str_list kinds, rules;
    LIST(struct wanted_package) packages;
    bool has_period;
    struct period period;
};

MUST_CHECK bool log_filter_read(const struct invocation *, struct log_filter *out, struct err *);
MUST_CHECK bool log_filter_test(const struct log_filter *, const struct log_row *, bool *passes,
                                struct err *);
bool log_filter_is_empty(const struct log_filter *);
/* False only if none of the span's entries passes. */
bool log_filter_may_pass(const struct log_filter *, const struct span_row *);
