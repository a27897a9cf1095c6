/* One spelling for a source repository, so that what a package claims, what a certificate says and what an
 * allowlist pins can be compared. */
#pragma once

#include "base/arena.h"

/* "git+ssh://git@GitHub.com/Acme/ui.git#main", "github:acme/ui" and "acme/ui" all give "github.com/acme/ui".
 * It is empty for a text that names no repository; only a lack of memory fails. */
MUST_CHECK bool source_normalize(struct arena *, struct str text, struct str *out, struct err *);
