/* That a signing certificate is genuine, and was valid when it was used. */
#pragma once

#include "trust/inquest.h"

/* As of each time that the inquest has verified, never the present: such certificates last ten minutes. */
MUST_CHECK bool fulcio_verify(struct inquest *, X509 *leaf, struct window valid, struct err *);
