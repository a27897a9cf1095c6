/* Package names. One that passes here is safe as a path in a URL. Failures are ERR_INVALID with the reason,
 * and do not repeat the name. */
#pragma once

#include "base/buf.h"

#define PACKAGE_NAME_MAX 256

/* True for every name that may exist in a registry, "name" or "@scope/name", even if it could not be
 * published today. Case counts: JSONPath and jsonpath are two packages. */
MUST_CHECK bool npm_name_check(struct str, struct err *);

/* Checks the syntax (PEP 508) and gives the normal form (PEP 503): "Zope.Interface" is "zope-interface". */
MUST_CHECK bool pypi_name_normalize(struct arena *, struct str, struct str *out, struct err *);
/* The normal form without the check. It is never longer than the name. */
void buf_add_pypi_name(struct buf *, struct str);
