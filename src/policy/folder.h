/* The folders in which people keep policy files. */
#pragma once

#include "base/hash.h"

/* Whether a file is of the kind wanted, and if so its name without the extension. */
typedef bool file_filter(const char *file_name, struct str *name);

/* False for a file that is hidden, of another type, or an editor's "NAME.yaml~". */
file_filter yaml_file_name;

/* Adds the files' whole names, sorted. */
MUST_CHECK bool folder_list(struct arena *, const char *dir, file_filter *, str_list *out, struct err *);

/* Changes when one of the files comes, goes or changes. It reads none, and `dir` may be null. */
struct sha256 folder_fingerprint(const char *dir, file_filter *);
