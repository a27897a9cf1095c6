/* Files that rank package names. */
#pragma once

#include "model/dialect.h"

#define RANKING_NAMES_MAX 200000

/* The names in their normal form, the best first. Errors start with "PATH:LINE". */
MUST_CHECK bool ranking_read(struct arena *, const struct dialect *, const char *path, struct str text,
                             str_list *out, struct err *);
