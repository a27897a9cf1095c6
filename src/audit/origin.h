/* Who a package says made it, and where: tidied once, so that a record holds nothing that an SBOM may not. */
#pragma once

#include "model/facts.h"

#define CONTACT_TEXT_MAX ((size_t)128) /* of a name, and of an e-mail address */
#define HOMEPAGE_MAX ((size_t)300)

/* Adds those of the members "author", "maintainer" and "publisher" (each a name, and perhaps an email),
 * "repository" and "homepage" that are usable. Links lose their credentials, query and fragment, and none
 * leads to the upstream's host. `json` has an arena. */
MUST_CHECK bool origin_emit(struct buf *json, const struct declared *, struct str upstream_host,
                            struct err *);
