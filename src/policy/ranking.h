/* Files that rank package names: a name a line, a table (CSV or TSV), JSON, or a JavaScript array. */
#pragma once

#include "model/dialect.h"

#define RANKING_NAMES_MAX 200000

/* The names in their normal form, the best first: by a column of downloads or ranks if there is one, and else
 * as they stand. They may borrow from the text. Errors start with "PATH:LINE". */
MUST_CHECK bool ranking_read(struct arena *, const struct dialect *, const char *path, struct str text,
                             str_list *out, struct err *);

/* The value of "# KEY: VALUE" among the comments that open the text; empty if there is none. */
struct str ranking_header(struct str text, const char *key);
