/* The answer to an audit, as npm's registry writes it. */
#pragma once

#include "model/advisory.h"
#include "npm/audit_request.h"

/* `advisories` has a list for each of the request's packages. Those that affect none of its releases are left
 * out. */
MUST_CHECK bool audit_report_write(struct arena *, const struct audit_request *,
                                   const advisory_list advisories[], struct str *out, struct err *);
