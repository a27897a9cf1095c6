/* `npm audit`, answered from the advisory mirror. No upstream hears of it. */
#pragma once

#include "gate/gate.h"
#include "npm/audit_request.h"

#define AUDIT_BODY_MAX (16 * MIB) /* once inflated */

/* `body` may be gzipped. ERR_NOT_FOUND if the mirror has no records of npm, since an empty report would read
 * as "no vulnerabilities". */
MUST_CHECK bool gate_npm_audit(struct gate *, struct arena *, enum audit_form, struct str body,
                               struct str *report, struct err *);
