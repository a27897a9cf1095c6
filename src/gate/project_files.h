/* Manifests and lockfiles of both ecosystems, as editors and shells save them. The format is told from the
 * file's name, in any case, or else from its text. These functions add to `out`, up to PROJECT_SPECS_MAX
 * specs in all, and leave it as it was when they fail. */
#pragma once

#include "model/project_file.h"

/* The error for an unknown format ends in this and a list, to which a caller that reads more may add. */
#define PROJECT_FORMATS_LEAD "the known formats are "

/* "-" is standard input. The files that it includes are read too. */
MUST_CHECK bool project_file_read(struct arena *, const char *path, struct project_file *out, struct err *);
/* For bytes from someone who must not reach our files: it opens none, whatever the name or the text says. */
MUST_CHECK bool project_file_parse(struct arena *, const char *name, struct str bytes,
                                   struct project_file *out, struct err *);
/* The same, but it may include the enclosures. */
MUST_CHECK bool project_file_parse_among(struct arena *, const char *name, struct str bytes,
                                         const struct enclosures *, struct project_file *out, struct err *);
