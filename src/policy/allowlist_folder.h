/* Where allowlists are kept: NAME.txt in the allowlists folder or, failing that, in the binary. */
#pragma once

#include "policy/allowlist.h"

#define ALLOWLIST_FILE_MAX (64 * MIB)

/* People write a list's name with its ".txt" too. */
struct str allowlist_name(struct str written);
/* False for a file that is no list: hidden, or of another type. */
bool allowlist_file_name(const char *file_name, struct str *name);
/* Checks the name. The file need not exist. */
MUST_CHECK const char *allowlist_path(struct arena *, const char *dir, struct str written, struct err *);

/* Adds the names of the folder's lists, sorted. */
MUST_CHECK bool allowlist_names(struct arena *, const char *dir, str_list *out, struct err *);

/* Any file, named after its last segment. */
MUST_CHECK bool allowlist_read(struct arena *, const char *path, struct allowlist_source *out, struct err *);
/* The same for its bytes. */
MUST_CHECK bool allowlist_of_bytes(struct arena *, const char *path, struct str bytes,
                                   struct allowlist_source *out, struct err *);
/* `dir` may be null. ERR_NOT_FOUND means that there is no such list; a folder or a file that cannot be read
 * never gives way to a shipped list. */
MUST_CHECK bool allowlist_find(struct arena *, const char *dir, struct str written,
                               struct allowlist_source *out, struct err *);
