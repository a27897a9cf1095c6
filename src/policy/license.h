/* Licences against a profile's deny_licenses. */
#pragma once

#include "base/buf.h"

/* Checks one item of deny_licenses, and gives its normal form. ERR_INVALID names the nearest identifier. */
MUST_CHECK bool license_item_parse(struct arena *, struct str item, struct str *out, struct err *);

/* `declared` is what read_licenses in struct ecosystem gives. True if the package cannot be had without a
 * denied licence, and then `*which` is one such, borrowed from either argument or static. */
bool license_is_denied(const str_list *denied, const str_list *declared, struct str *which);
