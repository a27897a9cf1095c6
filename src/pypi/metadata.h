/* A distribution's core metadata: the METADATA file, which is in the format of e-mail headers. */
#pragma once

#include "model/facts.h"

MUST_CHECK bool metadata_declare(struct arena *, struct str text, struct declared *out, struct err *);

/* Every value that some installer may read for a field, so one can come twice. Only an empty line ends the
 * headers. The values are trimmed, but still folded. */
MUST_CHECK bool metadata_values(struct arena *, struct str text, const char *name, str_list *out,
                                struct err *);

/* Only the headers that say what a distribution is and what it needs, each on one line. */
MUST_CHECK bool metadata_essentials(struct arena *, struct str text, struct str *out, struct err *);
