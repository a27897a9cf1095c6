/* What an npm release depends on. */
#pragma once

#include "model/need.h"

/* `manifest` is one version's JSON, from a checked document. Development dependencies are left out. The needs
 * borrow from the manifest. */
MUST_CHECK bool npm_read_needs(struct arena *, struct str manifest, struct needs *out, struct err *);
